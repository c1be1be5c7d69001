"""pygame, imported without its banner, or the line that says how to install it."""

import os

from arcade_envs.core.checks import require_extra

require_extra("play", "pygame")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame  # noqa: E402

__all__ = ["pygame"]
