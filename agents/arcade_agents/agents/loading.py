"""One way to get any agent."""

import difflib
import os
from typing import Any

from arcade_agents.agents.agent import Agent
from arcade_agents.agents.random_agent import RandomAgent
from arcade_agents.agents.scripted import ScriptedAgent
from arcade_envs import game_names
from arcade_envs.core.checks import check_names
from arcade_envs.engine.options import SHAPING_OPTIONS

BASELINES = {"random": RandomAgent, "scripted": ScriptedAgent}
BUILT_IN = (*BASELINES, "pretrained")


def load(
    source: str | os.PathLike[str], game: str | None = None, *, trusted: bool = False, **options: Any
) -> Agent:
    """The agent that `source` names: "random", "scripted", "pretrained", a run folder or a file.

    `options` are those of the environment that it will play in, such as `continuous=True`. Random and
    scripted agents adapt to them, and a trained agent is checked against them. Nothing is unpickled unless
    it is `trusted`, which a Stable-Baselines3 `.zip` needs.
    """
    check_names("agent option", options, SHAPING_OPTIONS)
    name = built_in_name(source)
    if name in BASELINES:
        if game is None:
            raise ValueError(f"the {name} agent needs a game: one of {', '.join(game_names())}")
        return BASELINES[name](game, options)

    from arcade_agents.agents.agent_file import load_saved

    try:
        return load_saved(name or source, game, trusted=trusted).fitted_to(options)
    except FileNotFoundError as error:
        nearest = difflib.get_close_matches(str(source), BUILT_IN, n=1, cutoff=0.75)
        if name or not nearest:
            raise
        raise FileNotFoundError(f"{error}. Did you mean {nearest[0]!r}?") from None


def built_in_name(source: str | os.PathLike[str]) -> str | None:
    """The name of one of the agents that every game has, or None if `source` is a path."""
    name = source.strip().lower() if isinstance(source, str) else None
    return name if name in BUILT_IN else None
