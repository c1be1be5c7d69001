"""pygame, imported without its banner, or the line that says how to install it."""

import os

from arcade_envs.core.checks import MissingExtraError, require_extra

require_extra("play", "pygame")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame  # noqa: E402

if not getattr(pygame, "IS_CE", False):
    raise MissingExtraError(
        "pygame has overwritten pygame-ce. Run: pip uninstall pygame pygame-ce, then pip install pygame-ce"
    )

__all__ = ["pygame"]
