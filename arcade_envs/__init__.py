"""Five arcade games as Gymnasium environments. Importing this package registers their ids."""

from importlib.metadata import version

from arcade_envs.core.registry import game_ids, game_names, load_game, register_game
from arcade_envs.games import BUILT_IN

__all__ = ["game_ids", "game_names", "load_game", "register_game"]
__version__ = version("arcade-envs")

for _id, _folder in BUILT_IN.items():
    register_game(_id, f"arcade_envs.games.{_folder}:GAME", baselines=f"arcade_agents.baselines.{_folder}")
