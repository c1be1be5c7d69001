"""Everything that a run needs to continue, in one pickle-free file."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from arcade_agents.agents.agent_file import decode_agent, encode_agent
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.training.learner import Learner
from arcade_agents.training.selection import Candidate
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.storage.formats import CHECKPOINT_FORMAT
from arcade_envs.storage.tensors import Tensors, group, prefixed


def encode_checkpoint(learner: Learner, log_sizes: Sequence[int]) -> bytes:
    model, games = learner.model, learner.env.clone_state()
    tensors = {
        "games.records": games.records,
        "observations": model._last_obs,
        "episode_starts": model._last_episode_starts,
        "episodes": learner.episodes.latest,
        "torch_stream": torch.get_rng_state().numpy(),
        "shortlist_scores": np.array([candidate.training_score for candidate in learner.shortlist], float),
        **({} if games.frames is None else {"games.frames": games.frames, "games.seen": games.rival_seen}),
        **prefixed("weights", _arrays(_weights(model))),
        **prefixed("normalizer", learner.normalizer.state()),
        **prefixed("pool", _packed(learner.pool.members)),
        **prefixed("shortlist", _packed([candidate.agent for candidate in learner.shortlist])),
    }
    for name, optimizer in _optimizers(model):
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= prefixed(f"{name}/{index}", _arrays(moments))
    description = {
        "game": games.game_id,
        "layout": games.layout,
        "steps": learner.steps,
        "seconds": learner.seconds,
        "updates": model._n_updates,
        "generation": learner.pool.generation,
        "log_sizes": list(log_sizes),
    }
    return CHECKPOINT_FORMAT.encode({**description, "tensors": tensors})


def restore_checkpoint(learner: Learner, data: bytes) -> list[int]:
    """Put a freshly reset learner where the checkpoint left off. Returns the logs' sizes at that moment."""
    description = CHECKPOINT_FORMAT.decode(data)
    tensors = description["tensors"]
    try:
        _restore_model(learner.model, tensors, description)
        _restore_games(learner, tensors, description)
        learner.seconds = float(description["seconds"])
        scores, agents = tensors["shortlist_scores"].tolist(), _unpacked(group(tensors, "shortlist"))
        learner.shortlist = [Candidate(*pair) for pair in zip(agents, scores, strict=True)]
        torch.set_rng_state(torch.tensor(tensors["torch_stream"]))
        if not learner.on_policy:
            _refill_replay_buffer(learner)
        return [int(size) for size in description["log_sizes"]]
    except (KeyError, TypeError, RuntimeError, OverflowError) as error:
        raise ValueError(f"it does not fit the run's settings ({error!r})") from None


def _restore_model(model: Any, tensors: Tensors, description: dict[str, Any]) -> None:
    stored = group(tensors, "weights")
    for name, weight in _weights(model).items():
        if stored[name].shape != weight.shape:
            raise ValueError(f"its {name} has shape {stored[name].shape}, not {tuple(weight.shape)}")
        weight.detach().copy_(torch.tensor(stored[name]))
    for name, optimizer in _optimizers(model):
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in group(tensors, name).items():
            index, _, moment = key.partition("/")
            state.setdefault(int(index), {})[moment] = torch.tensor(value)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    model.num_timesteps, model._n_updates = int(description["steps"]), int(description["updates"])


def _restore_games(learner: Learner, tensors: Tensors, description: dict[str, Any]) -> None:
    records, stacks = tensors["games.records"], (tensors.get("games.frames"), tensors.get("games.seen"))
    learner.env.restore_state(Snapshot(description["game"], description["layout"], records, *stacks))
    learner.normalizer.restore(group(tensors, "normalizer"))
    learner.model._last_obs[...] = tensors["observations"]
    learner.model._last_episode_starts[...] = tensors["episode_starts"]
    learner.episodes.latest[...] = tensors["episodes"]
    learner.pool.generation = int(description["generation"])
    learner.pool.members = _unpacked(group(tensors, "pool"))
    learner.pool.seat()


def _refill_replay_buffer(learner: Learner) -> None:
    """The replay buffer is not stored, so the restored policy plays for a while before updates go on."""
    model = learner.model
    model.set_random_seed(
        int(np.random.SeedSequence([learner.settings.seed, learner.steps]).generate_state(1)[0])
    )
    pixels = model._last_obs.ndim > 2  # which are never normalised
    model._last_original_obs = model._last_obs if pixels else learner.env.observe()
    model.updates_wait_until = learner.steps + model.learning_starts


def _weights(model: Any) -> dict[str, torch.Tensor]:
    _, loose = model._get_torch_save_params()
    return model.policy.state_dict() | {name: getattr(model, name) for name in loose}


def _optimizers(model: Any) -> Iterator[tuple[str, Any]]:
    for name in model._get_torch_save_params()[0]:
        if name.endswith("optimizer"):
            yield name, functools.reduce(getattr, name.split("."), model)


def _arrays(tensors: dict[str, torch.Tensor]) -> Tensors:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def _packed(agents: Sequence[NetworkAgent]) -> Tensors:
    return {str(index): np.frombuffer(encode_agent(agent), np.uint8) for index, agent in enumerate(agents)}


def _unpacked(tensors: Tensors) -> list[NetworkAgent]:
    return [decode_agent(tensors[str(index)].tobytes()) for index in range(len(tensors))]
