"""Sheepdog keeps the same contract as the built-in games."""

from arcade_envs.testing.contract import GameContract


class TestSheepdog(GameContract):
    games = ("sheepdog",)
