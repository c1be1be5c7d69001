"""Baselines, training, evaluation and the command line for arcade-envs."""

import pkgutil
from typing import TYPE_CHECKING, Any

from arcade_agents.agents.agent import Agent
from arcade_agents.agents.loading import load
from arcade_agents.evaluation import Evaluation, evaluate
from arcade_envs.core.checks import require_extra

if TYPE_CHECKING:
    from arcade_agents.agents.export import export_agent
    from arcade_agents.training.api import train

__all__ = ["Agent", "Evaluation", "evaluate", "export_agent", "load", "train"]

_ON_FIRST_USE = {"train": "training.api", "export_agent": "agents.export"}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("train", "stable_baselines3")
    return pkgutil.resolve_name(f"{__name__}.{_ON_FIRST_USE[name]}:{name}")
