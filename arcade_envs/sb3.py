"""Stable-Baselines3's view of the games: `make_vec_env` gives a VecEnv over the native batch."""

from arcade_envs.core.checks import require_extra

require_extra("train", "stable_baselines3")

from arcade_envs.interfaces.sb3 import ArcadeVecEnv, make_vec_env  # noqa: E402

__all__ = ["ArcadeVecEnv", "make_vec_env"]
