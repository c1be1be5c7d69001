"""Baselines, training, evaluation and the command line for arcade-envs."""

from arcade_agents.agent import Agent
from arcade_agents.evaluation import Evaluation, evaluate
from arcade_agents.loading import load

__all__ = ["Agent", "Evaluation", "evaluate", "load"]
