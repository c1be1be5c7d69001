"""Saving and loading trained agents. Nothing here unpickles a file unless the caller says it is trusted."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from arcade_agents.agents.agent import Agent, MissingAgentError
from arcade_agents.agents.network import Architecture, NetworkAgent
from arcade_envs.core.checks import require_extra
from arcade_envs.core.registry import game_name
from arcade_envs.storage.files import user_path, write_atomically
from arcade_envs.storage.formats import AGENT_FORMAT

PRETRAINED = Path(__file__).parents[1] / "baselines"
BEST, LATEST = "best.safetensors", "latest.safetensors"


def encode_agent(agent: NetworkAgent) -> bytes:
    document = {
        "game": agent.task.game,
        "options": agent.task.options,
        "architecture": dataclasses.asdict(agent.architecture),
        "provenance": agent.provenance,
        "tensors": agent.tensors,
    }
    return AGENT_FORMAT.encode(document)


def decode_agent(data: bytes) -> NetworkAgent:
    return _agent_from(AGENT_FORMAT.decode(data))


def _agent_from(description: dict[str, Any]) -> NetworkAgent:
    for name, kind in {"game": str, "options": dict, "architecture": dict, "provenance": dict}.items():
        if not isinstance(description.get(name), kind):
            raise ValueError(f"its description lacks a proper {name!r}")
    try:
        architecture = Architecture(**description["architecture"])
        architecture = dataclasses.replace(architecture, strides=tuple(architecture.strides))
    except TypeError as error:
        raise ValueError(f"its architecture is malformed: {error}") from None
    game, options, provenance = description["game"], description["options"], description["provenance"]
    return NetworkAgent(game, options, description["tensors"], architecture, provenance)


def save_agent(agent: NetworkAgent, path: str | os.PathLike[str]) -> None:
    write_atomically(user_path(path), encode_agent(agent))


def read_agent(path: Path) -> NetworkAgent:
    return AGENT_FORMAT.read(path, _agent_from)


def load_saved(source: str | os.PathLike[str], game: str | None = None, *, trusted: bool = False) -> Agent:
    """The agent for "pretrained", a run folder, an agent file or, if `trusted`, a Stable-Baselines3 zip."""
    game = None if game is None else game_name(game)
    path = _pretrained_path(game) if source == "pretrained" else _agent_path(user_path(source))
    agent = _load_zip(path, game, trusted) if _is_zip(path) else read_agent(path)
    if game not in (None, agent.game):
        raise ValueError(f"the agent in {source} was made for {agent.game}, not {game}")
    return agent


def _pretrained_path(game: str | None) -> Path:
    if game is None:
        raise ValueError('name the game whose pretrained agent you want, as in load("pretrained", "flappy")')
    path = PRETRAINED / game / "pretrained.safetensors"
    if not path.is_file():
        raise MissingAgentError(f"{game} has no pretrained agent. Train one with: arcade-envs train {game}")
    return path


def _agent_path(path: Path) -> Path:
    if not path.is_dir():
        if not path.is_file():
            raise FileNotFoundError(f"there is no agent file or run folder at {path}")
        return path
    for name in (BEST, LATEST):
        if (path / name).is_file():
            return path / name
    raise FileNotFoundError(f"the folder {path} holds no agent: it has neither {BEST} nor {LATEST}")


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _load_zip(path: Path, game: str | None, trusted: bool) -> Agent:
    if not trusted:
        raise ValueError(
            f"{path} is a zip, and a Stable-Baselines3 zip holds pickles, which can run any code. "
            "If you trust whoever made it, pass --trusted (in Python, trusted=True)"
        )
    if game is None:
        raise ValueError(f"{path} does not record its game, so name the game too")
    require_extra("train", "stable_baselines3")
    from arcade_agents.agents.export import agent_from_zip

    return agent_from_zip(path, game)
