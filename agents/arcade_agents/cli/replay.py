"""`arcade-envs replay`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arcade_agents.cli.common import errors, exit_on_sigterm, open_game, say
from arcade_agents.cli.flags import Height, Mute, Record, Start
from arcade_agents.cli.viewing import has_display, require_viewing, write_video
from arcade_envs.core.checks import check_float

if TYPE_CHECKING:
    from arcade_envs.replay import Replay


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
    from arcade_envs.replay import to_minari
    from arcade_envs.replay.storage import files_in
    from arcade_envs.video import format_of, replay_clip

    paths = [path for file in files for path in files_in(file)]
    showing = record is not None or not (check or minari)
    if showing and len(paths) > 1:
        raise ValueError(f"one replay is shown or filmed at a time, and there are {len(paths)} here")
    if showing:
        require_viewing()
    if record is not None:
        format_of(record)  # before a dataset is made, which cannot be made twice
    if seconds is not None:
        check_float("seconds", seconds, 0.1, 1e9)
    replays = [each for path in paths if (each := _checked(path))]
    if failed := len(paths) - len(replays):
        if len(paths) > 1:
            say(f"{failed:,} of {len(paths):,} failed{', so no dataset was made' if minari else ''}.", errors)
        raise typer.Exit(1)
    if minari:
        exit_on_sigterm()
        with warnings.catch_warnings(record=True) as losses:
            warnings.simplefilter("always", UserWarning)
            dataset = to_minari(replays, minari)
        say(f"Wrote {minari} to {dataset.storage.data_path}: {dataset.total_steps:,} steps")
        for loss in losses:
            say(str(loss.message), errors)
    if not showing:
        return
    if record is None and has_display():
        from arcade_envs.play.launch import replay_viewer

        replay_viewer(replays[0], muted=mute, say=say).run(seconds)
    else:
        write_video(
            record,
            paths[0].stem,
            lambda kind: replay_clip(replays[0], seconds=seconds, start=start, height=height, format=kind),
        )


def _checked(path: Path) -> "Replay | None":
    """Says in one line what became of the check."""
    from arcade_envs.replay.storage import load

    try:
        if path.is_dir():
            raise ValueError("it holds no .replay files")
        episode = load(path)
        game = open_game(episode.id)
        say(f"{path}: {game.title}, {episode.frames:,} frames, score {episode.check():,} confirmed")
    except (ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        say(f"arcade-envs: {cause}" if f"read {path}:" in cause else f"arcade-envs: {path}: {cause}", errors)
        return None
    return episode
