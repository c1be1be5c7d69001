"""pygame, imported without its banner, or the line that says how to install it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from arcade_envs.core.checks import MissingExtraError, require_extra

require_extra("play", "pygame")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame  # noqa: E402

if not getattr(pygame, "IS_CE", False):
    raise MissingExtraError(
        "pygame has overwritten pygame-ce. Run: pip uninstall pygame pygame-ce, then pip install pygame-ce"
    )

__all__ = ["pygame", "quiet_drivers"]

STANDARD_ERROR = 2


@contextlib.contextmanager
def quiet_drivers() -> Iterator[None]:
    """Video and audio drivers write straight to standard error about each device that they fail to find."""
    try:
        saved = os.dup(STANDARD_ERROR)
    except OSError:  # a program started without a console has none
        yield
        return
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(saved, STANDARD_ERROR)
        os.close(saved)
