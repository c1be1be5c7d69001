"""Replays: record episodes, store them, check them and export them. None of this needs pygame."""

from arcade_envs.replay.dataset import to_minari
from arcade_envs.replay.episode import Replay
from arcade_envs.replay.recorder import Recorder
from arcade_envs.replay.storage import load, save

__all__ = ["Recorder", "Replay", "load", "save", "to_minari"]
