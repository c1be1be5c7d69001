"""One way to get any agent."""

import os
from typing import Any

from arcade_agents.agent import SHAPING_OPTIONS, Agent
from arcade_agents.random_agent import RandomAgent
from arcade_agents.scripted import ScriptedAgent
from arcade_envs import game_names
from arcade_envs.core.checks import check_names

BASELINES = {"random": RandomAgent, "scripted": ScriptedAgent}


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

    from arcade_agents.agent_file import load_saved

    return load_saved(name or source, game, trusted=trusted).fitted_to(options)


def built_in_name(source: str | os.PathLike[str]) -> str | None:
    """The name of one of the agents that every game has, or None if `source` is a path."""
    name = source.strip().lower() if isinstance(source, str) else None
    return name if name in (*BASELINES, "pretrained") else None
