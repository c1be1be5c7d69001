"""`arcade-envs watch`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from arcade_agents.cli.common import open_game
from arcade_agents.cli.viewing import (
    Difficulty,
    Height,
    Mute,
    Record,
    Replays,
    Seed,
    Start,
    Trusted,
    has_display,
    say,
    write_video,
)
from arcade_envs.core.checks import check_float

CLIP_SECONDS = 20.0


def watch(
    game: Annotated[str, typer.Argument(help="The game, such as flappy.")],
    agent: Annotated[
        str, typer.Option(help="pretrained, scripted, random, a run folder or an agent file.")
    ] = "pretrained",
    opponent: Annotated[
        str | None, typer.Option(metavar="AGENT", help="An agent for the second seat of a duel.")
    ] = None,
    difficulty: Difficulty = 0,
    seed: Seed = None,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after this long.", show_default="20 for a video")
    ] = None,
    record: Record = None,
    start: Start = 0.0,
    height: Height = None,
    replays: Replays = None,
    mute: Mute = False,
    trusted: Trusted = False,
) -> None:
    """Watch an agent play, or record a video of it."""
    from arcade_agents import load

    rules = open_game(game)
    if seconds is not None:
        check_float("seconds", seconds, 0.1, 1e9)
    player = load(agent, rules.name, trusted=trusted)
    rival = None if opponent is None else load(opponent, rules.name, trusted=trusted)

    from arcade_envs.play.match import Match
    from arcade_envs.video import film

    match = Match(rules, player, rival, seed=seed, folder=replays, difficulty=difficulty)
    with match.recorder:
        if record is None and has_display():
            from arcade_envs.play.launch import agent_viewer

            agent_viewer(match, agent, muted=mute, say=say).run(seconds)
        else:
            length = seconds or CLIP_SECONDS
            write_video(
                record, rules.name, lambda kind: film(rules, match.forever(), length, start, height, kind)
            )
    if replays:
        say(f"Replays saved in {replays}: {len(match.recorder.paths)}")


def watch_agent(game_name: str, agent_source: str | Path, difficulty: int = 0) -> None:
    """Show an agent in a window or, without a display, in a clip."""
    watch(game_name, os.fspath(agent_source), difficulty=difficulty)
