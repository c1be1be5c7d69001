"""What `play`, `watch` and `replay` share: the house agents, the display and video files."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from arcade_agents import Agent, load
from arcade_agents.agents.agent import MissingAgentError
from arcade_agents.cli.common import say
from arcade_envs.core.checks import require_extra
from arcade_envs.storage.files import check_writable, write_numbered

if TYPE_CHECKING:
    from arcade_envs.video import Clip


def house_agent(game: str, *names: str) -> tuple[str, Agent]:
    """The first of `names` that the game has, or else the random agent, which every game has."""
    for name in names:
        with contextlib.suppress(MissingAgentError):
            return name, load(name, game)
    return "random", load("random", game)


def require_viewing() -> None:
    require_extra("play", "pygame", "imageio_ffmpeg", "platformdirs", "filelock")


def has_display() -> bool:
    require_viewing()
    from arcade_envs.graphics.window import window

    return window.has_display()


def write_video(path: Path | None, stem: str, make: Callable[[str], "Clip"]) -> None:
    """Save `make(format)` as `path`. Without one, as where there is no display, it gets a new name here."""
    from arcade_envs.video import format_of

    if path is None:
        path = write_numbered(Path.cwd(), stem, ".gif", make("gif").data)
        say(f"There is no display, so here is a clip: {path}")
        return
    video_format = format_of(path)
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    make(video_format).save(path)
    say(f"Wrote {path}")
