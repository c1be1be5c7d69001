"""Scoring any agent on whole, held-out episodes."""

from arcade_agents.evaluation.episodes import evaluate
from arcade_agents.evaluation.result import Evaluation

__all__ = ["Evaluation", "evaluate"]
