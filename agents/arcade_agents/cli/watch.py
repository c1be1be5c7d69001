"""`arcade-envs watch`."""

from typing import Annotated

import typer

from arcade_agents import load
from arcade_agents.cli import flags
from arcade_agents.cli.common import errors, open_game, say
from arcade_agents.cli.viewing import has_display, house_agent, require_viewing, write_video
from arcade_envs.core.checks import check_float
from arcade_envs.engine.task import view_of

CLIP_SECONDS = 20.0


def watch(
    game: Annotated[str, typer.Argument(help="The game, such as flappy.")],
    agent: Annotated[
        str | None, typer.Option(help="pretrained (the default), scripted, random, a run folder or a file.")
    ] = None,
    opponent: flags.Opponent = None,
    difficulty: flags.Difficulty = None,
    option: flags.EnvOptions = None,
    seed: flags.Seed = None,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after this long.", show_default="20 for a video")
    ] = None,
    record: flags.Record = None,
    start: flags.Start = 0.0,
    height: flags.Height = None,
    replays: flags.Replays = None,
    mute: flags.Mute = False,
    trusted: flags.Trusted = False,
) -> None:
    """Watch an agent play, or record a video of it."""
    rules = open_game(game)
    require_viewing()
    options = flags.environment_options(option, difficulty)
    if "render_mode" in options:
        raise ValueError("watch draws the game itself, so it takes no render_mode")
    if seconds is not None:
        check_float("seconds", seconds, 0.1, 1e9)
    if agent is None:
        agent, player = house_agent(rules.id, "pretrained", "scripted")
        if agent != "pretrained":
            say(f"{rules.title} has no pretrained agent, so this is the {agent} one.", errors)
    else:
        player = load(agent, rules.id, trusted=trusted, **view_of(options))
    rival = None if opponent is None else load(opponent, rules.id, trusted=trusted)

    from arcade_envs.play.match import Match
    from arcade_envs.video import film

    match = Match(rules, player, rival, seed=seed, folder=replays, **options)
    if settings := match.task.pairs():
        say(f"Settings: {' '.join(settings)}", errors)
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
