"""Everything that a run needs to continue, in one pickle-free file."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from arcade_agents.agents.agent_file import decode_agent, encode_agent
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.training.learner import Learner
from arcade_agents.training.logs import Row
from arcade_agents.training.validation import Standing
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.storage.formats import CHECKPOINT_FORMAT
from arcade_envs.storage.tensors import Tensors, group, prefixed


class History(NamedTuple):
    """What a run has found, as opposed to what it has learned."""

    rows: list[Row]
    standing: Standing
    best: NetworkAgent | None


def encode_checkpoint(learner: Learner, history: History) -> bytes:
    games, returns, episodes = learner.position
    columns = {name for row in history.rows for name in row}
    tensors = {
        "games.records": games.records,
        **({} if games.frames is None else {"games.frames": games.frames, "games.seen": games.rival_seen}),
        "episodes": episodes,
        **prefixed("normalizer", learner.normalizer.state() | {"returns": returns}),
        **prefixed("weights", _arrays(_weights(learner.model))),
        **prefixed("actor", _arrays(learner.method.actor.state_dict())),
        **prefixed("pool", _packed(learner.pool.members)),
        **prefixed("best", _packed([history.best] if history.best else [])),
        **prefixed("standing", {name: np.array(value) for name, value in vars(history.standing).items()}),
        **prefixed(
            "log", {name: np.array([row.get(name, math.nan) for row in history.rows]) for name in columns}
        ),
    }
    for name, optimizer in _optimizers(learner.model).items():
        for index, moments in optimizer["state"].items():
            tensors |= prefixed(f"{name}/{index}", _arrays(moments))
    description = {
        "game": games.game_id,
        "layout": games.layout,
        "steps": learner.steps,
        "seconds": learner.seconds,
        "generation": learner.pool.generation,
    }
    return CHECKPOINT_FORMAT.encode({**description, "tensors": tensors})


def restore_checkpoint(learner: Learner, data: bytes) -> History | None:
    """Put a freshly reset learner where the checkpoint left off. Release 0.1.0 stored no history."""
    description = CHECKPOINT_FORMAT.decode(data)
    tensors = description["tensors"]
    try:
        learner.steps, learner.seconds = int(description["steps"]), float(description["seconds"])
        _restore_model(learner, tensors)
        _restore_games(learner, tensors, description)
        return _history(tensors) if group(tensors, "standing") else None
    except (KeyError, TypeError, RuntimeError, OverflowError) as error:
        raise ValueError(f"it does not fit the run's settings ({error!r})") from None


def _restore_model(learner: Learner, tensors: Tensors) -> None:
    model = learner.model
    for part, weights in {"weights": _weights(model), "actor": learner.method.actor.state_dict()}.items():
        for name, weight in weights.items():
            stored = tensors[f"{part}/{name}"]
            if stored.shape != weight.shape:
                raise ValueError(f"its {name} has shape {stored.shape}, not {tuple(weight.shape)}")
            weight.detach().copy_(torch.tensor(stored))
    optimizers = _optimizers(model)
    for name, optimizer in optimizers.items():
        for key, value in group(tensors, name).items():
            index, _, moment = key.partition("/")
            optimizer["state"].setdefault(int(index), {})[moment] = torch.tensor(value)
    model.set_parameters(optimizers, exact_match=False)
    # For DQN and SAC, which sample from the process's own random streams.
    model.set_random_seed(
        int(np.random.SeedSequence([learner.settings.seed, learner.steps]).generate_state(1)[0])
    )


def _restore_games(learner: Learner, tensors: Tensors, description: dict[str, Any]) -> None:
    records, stacks = tensors["games.records"], (tensors.get("games.frames"), tensors.get("games.seen"))
    learner.env.restore_state(Snapshot(description["game"], description["layout"], records, *stacks))
    learner.normalizer.restore(group(tensors, "normalizer"))
    learner.method.returns[...] = tensors["normalizer/returns"]
    learner.method.episodes[...] = tensors["episodes"]
    learner.pool.generation = int(description["generation"])
    learner.pool.members = _unpacked(group(tensors, "pool"))
    learner.pool.seat()
    learner.note_position()


def _history(tensors: Tensors) -> History:
    log = {name: column.tolist() for name, column in group(tensors, "log").items()}
    rows = [
        {name: value for name, value in zip(log, values, strict=True) if not math.isnan(value)}
        for values in zip(*log.values(), strict=True)
    ]
    standing = Standing(*(tensors[f"standing/{field.name}"].item() for field in dataclasses.fields(Standing)))
    return History(rows, standing, next(iter(_unpacked(group(tensors, "best"))), None))


def _weights(model: Any) -> dict[str, torch.Tensor]:
    loose = {"log_ent_coef": model.log_ent_coef} if hasattr(model, "log_ent_coef") else {}  # SAC's
    return model.policy.state_dict() | loose


def _optimizers(model: Any) -> dict[str, Any]:
    return {name: state for name, state in model.get_parameters().items() if name.endswith("optimizer")}


def _arrays(tensors: dict[str, torch.Tensor]) -> Tensors:
    return {name: tensor.float().numpy(force=True) for name, tensor in tensors.items()}


def _packed(agents: Sequence[NetworkAgent]) -> Tensors:
    return {str(index): np.frombuffer(encode_agent(agent), np.uint8) for index, agent in enumerate(agents)}


def _unpacked(tensors: Tensors) -> list[NetworkAgent]:
    return [decode_agent(tensors[str(index)].tobytes()) for index in range(len(tensors))]
