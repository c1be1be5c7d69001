"""`arcade-envs reference`."""

import json
from typing import Annotated

import typer

from arcade_agents.agents.scripted import script_of, scripted_games
from arcade_agents.baselines.reference import FILE_NAME, stored
from arcade_agents.cli.common import errors, open_game, say
from arcade_agents.evaluation import calibration
from arcade_envs.core.registry import game_name
from arcade_envs.storage.files import write_atomically


def reference(
    games: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GAME]...", help="The games (all that have a scripted agent unless given)."),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Store the scores among each game's baselines.")
    ] = False,
) -> None:
    """Measure random play, scripted play and cheap tricks, and check the stored scores against them."""
    files = {open_game(game).id: script_of(game).with_name(FILE_NAME) for game in games or scripted_games()}
    measured = {game: calibration.measure(game) for game in files}
    typer.echo(f"{calibration.means_table(measured)}\n\n{calibration.exploits_table(measured)}")

    if write:
        for game, path in files.items():
            entries = stored(game) | {game: measured[game]}
            write_atomically(path, json.dumps(entries, indent=1).encode() + b"\n")
            say(f"Wrote {path}", errors)
        return
    stale = [game_name(game) for game in files if measured[game] != stored(game).get(game)]
    if stale:
        raise ValueError(f"the stored scores differ for {', '.join(stale)}; if that is meant, add --write")
    errors.print("The stored scores agree.")
