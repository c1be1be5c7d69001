"""Training and evaluating over a grid, on this machine or a Ray cluster."""

from arcade_agents.sweep.jobs import Job, plan_sweep
from arcade_agents.sweep.results import Result
from arcade_agents.sweep.runner import run_sweep

__all__ = ["Job", "Result", "plan_sweep", "run_sweep"]
