"""`arcade-envs replay`."""

from pathlib import Path
from typing import Annotated

import typer

from arcade_agents.cli.common import open_game, say
from arcade_agents.cli.flags import Height, Mute, Record, Start
from arcade_agents.cli.viewing import has_display, require_viewing, write_video
from arcade_envs.core.checks import check_float


def replay(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="A replay. --check and --minari take several, or folders."),
    ],
    check: Annotated[bool, typer.Option("--check", help="Only check the final score.")] = False,
    minari: Annotated[
        str | None, typer.Option(metavar="ID", help="Export to a new Minari dataset, such as flappy/mine-v0.")
    ] = None,
    record: Record = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long.")] = None,
    start: Start = 0.0,
    height: Height = None,
    mute: Mute = False,
) -> None:
    """Show a replay, check its score, or turn it into a video or a dataset."""
    from arcade_envs.replay import load, to_minari

    paths = [path for file in files for path in _replays_in(file)]
    showing = record is not None or not (check or minari)
    if showing and len(paths) > 1:
        raise ValueError(f"one replay is shown or filmed at a time, and there are {len(paths)} here")
    if showing:
        require_viewing()
    if seconds is not None:
        check_float("seconds", seconds, 0.1, 1e9)
    replays = [load(path) for path in paths]
    for path, each in zip(paths, replays, strict=True):
        game = open_game(each.id)
        try:
            say(f"{path}: {game.title}, {each.frames:,} frames, score {each.check():,} confirmed")
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    if minari:
        dataset = to_minari(replays, minari)
        say(f"Wrote {minari} to {dataset.storage.data_path}: {dataset.total_steps:,} steps")
    if not showing:
        return
    if record is None and has_display():
        from arcade_envs.play.launch import replay_viewer

        replay_viewer(replays[0], muted=mute, say=say).run(seconds)
    else:
        from arcade_envs.video import replay_clip

        write_video(
            record,
            paths[0].stem,
            lambda kind: replay_clip(replays[0], seconds=seconds, start=start, height=height, format=kind),
        )


def _replays_in(path: Path) -> list[Path]:
    from arcade_envs.replay.storage import SUFFIX

    found = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
    if not found:
        raise ValueError(f"{path} holds no {SUFFIX} files")
    return found
