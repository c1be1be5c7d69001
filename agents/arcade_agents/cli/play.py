"""`arcade-envs play`."""

import contextlib
from typing import Annotated

import typer

from arcade_agents import load
from arcade_agents.agents.agent import MissingAgentError
from arcade_agents.cli.common import say
from arcade_agents.cli.flags import Difficulty, Mute, Replays, Seed, Trusted
from arcade_agents.cli.viewing import has_display, house_agent
from arcade_envs import game_names, load_game
from arcade_envs.engine.players import check_seat

HOUSE_AGENTS = ("scripted", "pretrained")


def play(
    game: Annotated[str | None, typer.Argument(help="Go straight to this game.")] = None,
    difficulty: Difficulty = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Duel this agent: scripted, pretrained, a run folder or a file."),
    ] = None,
    seed: Seed = None,
    replays: Replays = None,
    mute: Mute = False,
    trusted: Trusted = False,
) -> None:
    """Play the games yourself."""
    chosen = None if game is None else load_game(game)
    duel = (
        chosen
        if chosen and chosen.seats == 2
        else next(each for each in map(load_game, game_names()) if each.seats == 2)
    )
    opponents = {}
    for name in HOUSE_AGENTS:
        with contextlib.suppress(MissingAgentError):
            opponents[name] = load(name, duel.name)
    if opponent is not None:
        chosen = chosen or duel
        check_seat(chosen, 1)
        opponents[opponent] = load(opponent, chosen.name, trusted=trusted)
    if not has_display():
        raise OSError("there is no display to play on. Without one, `arcade-envs watch GAME` records a clip.")

    from arcade_envs.play.launch import arcade

    arcade(
        None if chosen is None else chosen.name,
        difficulty=difficulty or 0,
        seed=seed,
        opponents=opponents,
        against=opponent,
        demo_agent=lambda name: house_agent(name, "scripted")[1],
        replays=replays,
        muted=mute,
        say=say,
    ).run()
