"""`arcade-envs reference`."""

import json
from typing import Annotated

import typer

from arcade_agents.agents.scripted import SCRIPTED_GAMES
from arcade_agents.baselines.reference import FILE, stored
from arcade_agents.cli.common import errors, open_game, say
from arcade_agents.evaluation import calibration
from arcade_envs.storage.files import write_atomically


def reference(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME]...", help="The games (all five unless given).")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Store the scores, after a change to a game.")
    ] = False,
) -> None:
    """Measure random play, scripted play and cheap tricks, and check the stored scores against them."""
    names = [open_game(game).name for game in games or SCRIPTED_GAMES]
    means = {name: calibration.measure_means(name) for name in names}
    exploits = {name: calibration.measure_exploits(name) for name in names}
    typer.echo(f"{calibration.means_table(means)}\n\n{calibration.exploits_table(exploits, means)}")

    old = stored()
    if write:
        new = {"means": old["means"] | means, "exploits": old["exploits"] | exploits}
        write_atomically(FILE, json.dumps(new, indent=1).encode() + b"\n")
        say(f"Wrote {FILE}", errors)
        return
    stale = [n for n in names if (means[n], exploits[n]) != (old["means"].get(n), old["exploits"].get(n))]
    if stale:
        raise ValueError(f"the stored scores differ for {', '.join(stale)}; if that is meant, add --write")
    errors.print("The stored scores agree.")
