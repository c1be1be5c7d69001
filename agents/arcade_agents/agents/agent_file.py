"""Saving and loading trained agents. An agent file holds no pickles, so loading one runs no code."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from arcade_agents.agents.network import Architecture, NetworkAgent
from arcade_envs.storage.files import user_path, write_atomically
from arcade_envs.storage.formats import AGENT_FORMAT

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


def agent_path(path: Path) -> Path | None:
    """The agent file that `path` stands for: a run folder's best, or its latest until there is one."""
    choices = [path / BEST, path / LATEST] if path.is_dir() else [path]
    return next((choice for choice in choices if choice.is_file()), None)
