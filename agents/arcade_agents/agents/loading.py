"""One way to get any agent."""

import difflib
import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcade_agents.agents.agent import Agent, MissingAgentError
from arcade_agents.agents.agent_file import BEST, LATEST, agent_path, read_agent
from arcade_agents.agents.random_agent import RandomAgent
from arcade_agents.agents.scripted import ScriptedAgent
from arcade_agents.baselines import baseline_file
from arcade_envs import game_names
from arcade_envs.core.checks import check_names, require_extra
from arcade_envs.core.registry import game_id, game_name
from arcade_envs.engine.options import SHAPING_OPTIONS
from arcade_envs.engine.task import Task
from arcade_envs.storage.files import user_path
from arcade_envs.storage.formats import AGENT_FORMAT

BASELINES = {"random": RandomAgent, "scripted": ScriptedAgent}
BUILT_IN = (*BASELINES, "pretrained")


def load(
    source: str | os.PathLike[str], game: str | None = None, *, trusted: bool = False, **options: Any
) -> Agent:
    """The agent that `source` names: "random", "scripted", "pretrained", a run folder or a file.

    `options` are those of the environment that it will play in, such as `continuous=True`. Random and
    scripted agents adapt to them, and a trained agent is checked against them. Nothing is unpickled unless
    it is `trusted`, which a Stable-Baselines3 `.zip` or an RL Zoo folder needs.
    """
    check_names("agent option", options, SHAPING_OPTIONS)
    name = built_in_name(source)
    if name in BASELINES:
        if game is None:
            raise ValueError(f"the {name} agent needs a game: one of {', '.join(game_names())}")
        return BASELINES[name](game, options)

    return load_saved(name or source, game, trusted=trusted, told=options).fitted_to(options)


def load_saved(
    source: str | os.PathLike[str],
    game: str | None = None,
    *,
    trusted: bool = False,
    told: Mapping[str, Any] | None = None,
) -> Agent:
    """The agent for "pretrained", a run folder, an agent file or, if `trusted`, a Stable-Baselines3 zip."""
    game = None if game is None else game_id(game)
    if source == "pretrained":
        return _pretrained(game)
    named = user_path(source)
    path = agent_path(named)
    if _is_zip(path) if path else any(named.glob("*.zip")):
        return _from_zip(named, game, trusted, told or {})
    if path is None:
        if named.is_dir():
            raise FileNotFoundError(f"the folder {named} holds no agent: it has neither {BEST} nor {LATEST}")
        nearest = difflib.get_close_matches(str(source), BUILT_IN, n=1, cutoff=0.75)
        hint = f". Did you mean {nearest[0]!r}?" if nearest else ""
        raise FileNotFoundError(f"there is no agent file or run folder at {named}{hint}")
    agent = read_agent(path)
    if game not in (None, agent.task.game):
        raise ValueError(f"the agent in {source} was made for {agent.game}, not {game_name(str(game))}")
    return agent


def _pretrained(game: str | None) -> Agent:
    """A shipped agent plays the default game, whatever it was trained on."""
    if game is None:
        raise ValueError('name the game whose pretrained agent you want, as in load("pretrained", "flappy")')
    path, name = baseline_file(game, "pretrained.safetensors"), game_name(game)
    # Weights that stay behind when a game gets a new version are not for that version.
    if path is None or AGENT_FORMAT.read(path, operator.itemgetter("game")) != game:
        raise MissingAgentError(f"{name} has no pretrained agent. Train one with: arcade-envs train {name}")
    agent = load_saved(path, game)
    return agent.with_task(Task(game, agent.options))


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _from_zip(path: Path, game: str | None, trusted: bool, told: Mapping[str, Any]) -> Agent:
    if not trusted:
        raise ValueError(
            f"{path} {'holds' if path.is_dir() else 'is'} a zip, and a Stable-Baselines3 zip holds pickles, "
            "which can run any code. If you trust whoever made it, pass --trusted (in Python, trusted=True)"
        )
    require_extra("train", "stable_baselines3", "yaml")
    from arcade_agents.agents.zips import agent_from_zip

    return agent_from_zip(path, game, told)


def built_in_name(source: str | os.PathLike[str]) -> str | None:
    """The name of one of the agents that every game has, or None if `source` is a path."""
    name = source.strip().lower() if isinstance(source, str) else None
    return name if name in BUILT_IN else None
