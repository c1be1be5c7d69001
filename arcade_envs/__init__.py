"""Five arcade games as Gymnasium environments. Importing this package registers their ids."""

from importlib.metadata import version

from arcade_envs.core.registry import game_ids, game_names, load_game, register_game

__all__ = ["game_ids", "game_names", "load_game", "register_game"]
__version__ = version("arcade-envs")

for _name in ("Shooter", "Flappy", "Breakout", "Spacewar", "Collector"):
    register_game(f"Arcade/{_name}-v0", f"arcade_envs.games.{_name.lower()}:GAME")
