"""Sheepdog, a game for arcade-envs. Importing this package registers its id."""

from arcade_envs import register_game

register_game("Example/Sheepdog-v0", "sheepdog.game:GAME", baselines="sheepdog.baselines")
