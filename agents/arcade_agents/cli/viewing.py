"""What `play`, `watch` and `replay` share: their options, the display and video files."""

import errno
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arcade_agents.cli.common import console
from arcade_envs.core.checks import require_extra

if TYPE_CHECKING:
    from arcade_envs.video import Clip

Difficulty = Annotated[int, typer.Option(min=0, max=3, help="The level, from 0 (the classic game) to 3.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Start from this seed, to get the same games again.")]
Trusted = Annotated[
    bool, typer.Option("--trusted", help="Allow an SB3 .zip, which can run code as it loads.")
]
Mute = Annotated[bool, typer.Option("--mute", help="Start with the sound off.")]
Replays = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save a replay of every game in this folder.")
]
Record = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a .gif or .mp4, and open no window.")
]
Start = Annotated[float, typer.Option(help="Begin the video this many seconds in.")]
Height = Annotated[int | None, typer.Option(help="The video's height in pixels.", show_default="the field's")]


def say(text: str) -> None:
    console.print(text, markup=False, emoji=False, soft_wrap=True)


def has_display() -> bool:
    require_extra("play", "pygame", "platformdirs", "filelock")
    from arcade_envs.graphics import window

    return window.has_display()


def write_video(path: Path | None, stem: str, make: Callable[[str], "Clip"]) -> None:
    """Save `make(format)` as `path`. Without one, as where there is no display, it gets a new name here."""
    from arcade_envs.replay.naming import write_numbered
    from arcade_envs.video import format_of

    if path is None:
        path = write_numbered(Path.cwd(), stem, ".gif", make("gif").save)
        say(f"There is no display, so here is a clip: {path}")
        return
    video_format = format_of(path)
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "A folder has that name", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    make(video_format).save(path)
    say(f"Wrote {path}")
