"""Spacewar for two agents under PettingZoo. Importing this also registers `Arcade/Spacewar-v0` there."""

from typing import Any

from arcade_envs.core.checks import require_extra

require_extra("multiagent", "pettingzoo")

import pettingzoo  # noqa: E402

from arcade_envs.interfaces.duel import ParallelDuel, TurnDuel  # noqa: E402

ENV_ID = "Arcade/Spacewar-v0"


def parallel_env(**options: Any) -> ParallelDuel:
    return ParallelDuel(ENV_ID, **options)


def env(**options: Any) -> TurnDuel:
    return TurnDuel(parallel_env(**options))


raw_env = env

if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("parallel", ENV_ID, parallel_env)
    pettingzoo.register("aec", ENV_ID, env)
