"""`arcade-envs play`."""

from typing import Annotated

import typer

from arcade_agents import Agent, load
from arcade_agents.agents.agent import MissingAgentError
from arcade_agents.cli.common import errors, say
from arcade_agents.cli.flags import Difficulty, Mute, Replays, Seed, Trusted
from arcade_agents.cli.viewing import has_display, house_agent
from arcade_envs import game_names, load_game
from arcade_envs.engine.players import check_seat

HOUSE_AGENTS = ("scripted", "pretrained")


def play(
    game: Annotated[
        str | None, typer.Argument(help="Go straight to this game. An id opens an older version.")
    ] = None,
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
    opponents = {}
    if opponent is not None:
        chosen = chosen or next(each for each in map(load_game, game_names()) if each.seats == 2)
        check_seat(chosen, 1)
        opponents[opponent] = load(opponent, chosen.id, trusted=trusted)
    if not has_display():
        raise OSError("there is no display to play on. Without one, `arcade-envs watch GAME` records a clip.")

    from arcade_envs.play.launch import arcade

    arcade(
        None if chosen is None else chosen.id,
        difficulty=difficulty or 0,
        seed=seed,
        opponents=opponents,
        against=opponent,
        house_opponents=house_opponents,
        demo_agent=lambda game: house_agent(game, "scripted")[1],
        replays=replays,
        muted=mute,
        say=say,
    ).run()


def house_opponents(game: str) -> dict[str, Agent]:
    """The agents among a game's baselines. One that no longer fits the game must not shut the arcade."""
    agents = {}
    for name in HOUSE_AGENTS:
        try:
            agents[name] = load(name, game)
        except MissingAgentError:
            continue
        except ValueError as error:
            say(f"The {name} agent of {game} is not on offer: {error}", errors)
    return agents
