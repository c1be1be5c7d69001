"""The contract suite, over every registered game."""

from arcade_envs import game_names
from arcade_envs.testing.contract import GameContract


class TestEveryGame(GameContract):
    games = game_names()
