"""Playing the batch and feeding SB3's `train`, in place of its loops over one environment at a time."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from stable_baselines3.common.utils import polyak_update

from arcade_agents.training.recipes import round_length
from arcade_agents.training.sb3.normalizer import Normalizer, Statistics
from arcade_agents.training.settings import Settings
from arcade_envs.engine.batch import Engine

STATISTICS_EVERY = 7  # steps; prime, so that it does not keep time with a game's own rhythms
VALUED_AT_ONCE = 4096  # observations, which keeps the layers' outputs in the cache
TINY = np.finfo(np.float32).tiny
EPISODE_FIELDS = ("score", "total_reward", "steps")


class Step(NamedTuple):
    """One step of the whole batch, as the games gave it: nothing here is normalised."""

    observations: np.ndarray
    """Where an episode ended, the first of the next one."""
    rewards: np.ndarray
    dones: np.ndarray
    timed_out: np.ndarray
    finals: np.ndarray | None
    """The last observation of each episode that ended."""


@dataclass
class Experience:
    """What one round of play brought."""

    statistics: Statistics = field(default_factory=dict)
    data: Any = None


class Method(ABC):
    """How a family of algorithms plays and learns.

    `play` may run on another thread beside `learn`, so it uses `actor`, its own copy of the policy, and draws
    from no shared random stream.
    """

    def __init__(self, settings: Settings, model: Any, engine: Engine, normalizer: Normalizer) -> None:
        self.actor = copy.deepcopy(model.policy).requires_grad_(False)
        self.returns = np.zeros(engine.count)
        """Each game's discounted sum of rewards, whose spread scales the rewards."""
        self.episodes = np.full((len(EPISODE_FIELDS), engine.count), np.nan)
        """Score, reward and length of each game's latest episode."""
        self._settings, self._recipe, self._model = settings, settings.recipe, model
        self._engine, self._normalizer = engine, normalizer
        self._length = round_length(settings.algo, settings.recipe)

    @abstractmethod
    def play(self, steps: int, fraction: float) -> Experience:
        """The round that begins after `steps` steps, with `fraction` of the budget spent."""

    @abstractmethod
    def learn(self, data: Any, steps: int) -> None: ...

    def follow_policy(self) -> None:
        for ours, theirs in zip(self.actor.parameters(), self._model.policy.parameters(), strict=True):
            ours.copy_(theirs.detach())

    def _rng(self, steps: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, steps])

    def _prepared(self, observations: np.ndarray) -> np.ndarray:
        """With a colour picture's channels first, as SB3 has them."""
        return observations.transpose(0, 3, 1, 2) if self._engine.options.obs_type == "rgb" else observations

    def _scaled(self, observations: np.ndarray) -> np.ndarray:
        return self._normalizer.normalize_obs(self._prepared(observations))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._model.device)

    def _step(self, actions: np.ndarray, number: int, statistics: Statistics) -> Step:
        engine, finals = self._engine, None
        observations, rewards, terminated, truncated, _, ended = engine.step(actions, False)
        dones = terminated | truncated
        self.returns = self.returns * self._recipe["gamma"] + rewards
        if ended:
            rows = dones.nonzero()[0]
            finals = observations[rows]
            self.episodes[:, rows] = [engine.states[name][rows] for name in EPISODE_FIELDS]
            engine.restart(rows, observations)
        if number % STATISTICS_EVERY == 0:
            statistics.setdefault("return", RunningMeanStd(0)).update(self.returns)
            if self._normalizer.norm_obs:
                statistics.setdefault("observation", RunningMeanStd(0)).update(observations)
        if ended:
            self.returns[rows] = 0
        return Step(observations, rewards, dones, truncated > terminated, finals)


@dataclass
class Rollout:
    """All that PPO and A2C ask of a rollout buffer. The minibatches are dealt once, while playing."""

    minibatches: list[RolloutBufferSamples]
    values: np.ndarray
    returns: np.ndarray
    rng: np.random.Generator

    def get(self, batch_size: int | None = None) -> Iterator[RolloutBufferSamples]:
        return (self.minibatches[index] for index in self.rng.permutation(len(self.minibatches)))


class OnPolicy(Method):
    def __init__(self, settings: Settings, model: Any, engine: Engine, normalizer: Normalizer) -> None:
        super().__init__(settings, model, engine, normalizer)
        self.actor.mlp_extractor.to(model.policy.precision)
        self._buffer = model.rollout_buffer  # SB3's own, which works out the advantages
        dtype = torch.uint8 if engine.observer.pixels else model.policy.precision
        self._inputs = torch.empty(self._buffer.observations.shape, dtype=dtype, device=model.device)
        del self._buffer.observations

    def play(self, steps: int, fraction: float) -> Experience:
        actor, buffer, rng, experience = self.actor, self._buffer, self._rng(steps), Experience()
        observations, first = self._engine.observe(), steps // self._engine.count
        continuous, played, timeouts = self._engine.options.continuous, [], []
        for at, (inputs, noise) in enumerate(zip(self._inputs, self._noise(rng), strict=True)):
            features = actor.features(inputs.copy_(torch.from_numpy(self._scaled(observations))))
            outputs = actor.outputs(features)
            noisy = outputs.numpy(force=True) + noise
            actions = noisy if continuous else noisy.argmax(axis=1)
            step = self._step(
                actions.clip(-1, 1) if continuous else actions, first + at, experience.statistics
            )
            played.append((features, outputs, actions, step.rewards, step.dones))
            if step.finals is not None and step.timed_out.any():
                timeouts.append((at, step.timed_out, step.finals[step.timed_out[step.dones]]))
            observations = step.observations

        all_features, all_outputs, *arrays = zip(*played, strict=True)
        actions, rewards, dones = map(np.array, arrays)
        span = max(1, VALUED_AT_ONCE // self._engine.count)
        spans = (torch.cat(all_features[at : at + span]) for at in range(0, self._length, span))
        values = torch.cat([actor.values(part) for part in spans])
        buffer.values, buffer.episode_starts[1:] = values.cpu().numpy().reshape(dones.shape), dones[:-1]
        buffer.rewards = self._normalizer.normalize_reward(rewards)
        for at, rows, finals in timeouts:  # these games could have gone on
            buffer.rewards[at, rows] += buffer.gamma * self._values(finals).cpu().numpy()
        buffer.compute_returns_and_advantage(self._values(observations), dones[-1])

        chosen = self._tensor(actions).flatten(0, 1)
        log_probs, _ = actor.judge(torch.cat(all_outputs), chosen)
        targets = (self._tensor(array.flatten()) for array in (buffer.advantages, buffer.returns))
        columns = (self._inputs.flatten(0, 1), chosen, values, log_probs, *targets)
        # Equal parts, so that no short last minibatch makes a noisy update.
        count = max(1, len(chosen) // self._recipe.get("batch_size", len(chosen)))
        parts = self._tensor(rng.permutation(len(chosen))).tensor_split(count)
        minibatches = [
            RolloutBufferSamples(*(column.index_select(0, rows) for column in columns)) for rows in parts
        ]
        experience.data = Rollout(minibatches, buffer.values, buffer.returns, rng)
        return experience

    def learn(self, data: Rollout, steps: int) -> None:
        self._model.rollout_buffer = data
        self._model.train()

    def _values(self, observations: np.ndarray) -> torch.Tensor:
        return self.actor.values(self.actor.features(self._tensor(self._scaled(observations))))

    def _noise(self, rng: np.random.Generator) -> np.ndarray:
        """Added to mean actions, or to logits, whose largest is then a fair draw (the Gumbel-max trick)."""
        shape = (self._length, self._engine.count, self.actor.action_net.out_features)
        if self._engine.options.continuous:
            return self.actor.log_std.exp().cpu().numpy() * rng.standard_normal(shape, np.float32)
        return -np.log(rng.standard_exponential(shape, np.float32) + TINY)


class OffPolicy(Method):
    """The replay buffer holds observations and rewards as the games gave them, and scales what it samples."""

    def __init__(self, settings: Settings, model: Any, engine: Engine, normalizer: Normalizer) -> None:
        super().__init__(settings, model, engine, normalizer)
        self._stored = 0  # steps; a resumed run starts with an empty buffer too

    def play(self, steps: int, fraction: float) -> Experience:
        rng, count, experience = self._rng(steps), self._engine.count, Experience()
        exploration = self._model.exploration_schedule(1 - fraction) if self._settings.algo == "dqn" else 0.0
        observations, transitions = self._engine.observe(), []
        for number in range(steps // count, steps // count + self._length):
            actions = self._act(
                observations, 1 if number * count < self._recipe["learning_starts"] else exploration, rng
            )
            step = self._step(actions, number, experience.statistics)
            following = step.observations
            if step.finals is not None:
                following = following.copy()
                following[step.dones] = step.finals
            transitions.append((self._prepared(observations), self._prepared(following), actions, step))
            observations = step.observations
        experience.data = transitions, exploration
        return experience

    def learn(self, data: Any, steps: int) -> None:
        model, recipe, count = self._model, self._recipe, self._engine.count
        buffer, (transitions, exploration) = model.replay_buffer, data
        model.logger.record("train/exploration_rate", exploration)
        for number, (observations, following, actions, step) in enumerate(transitions, steps // count + 1):
            buffer.add(observations, following, actions, step.rewards, step.dones, [{}])
            buffer.timeouts[buffer.pos - 1] = step.timed_out
            self._stored += count
            if (
                self._settings.algo == "dqn"
                and number % max(1, recipe["target_update_interval"] // count) == 0
            ):
                polyak_update(model.q_net.parameters(), model.q_net_target.parameters(), recipe["tau"])
            if number % recipe["train_freq"] == 0 and self._stored > recipe["learning_starts"]:
                model.train(recipe["gradient_steps"], recipe["batch_size"])

    def _act(self, observations: np.ndarray, exploration: float, rng: np.random.Generator) -> np.ndarray:
        """Each game acts at random with the chance `exploration`."""
        seen, count = self._tensor(self._scaled(observations)), len(observations)
        if self._settings.algo == "dqn":
            values = self.actor.q_net(seen).cpu().numpy()
            at_random = rng.integers(values.shape[1], size=count)
            return np.where(rng.random(count) < exploration, at_random, values.argmax(axis=1))
        means, log_spreads = (
            part.cpu().numpy() for part in self.actor.actor.get_action_dist_params(seen)[:2]
        )
        if exploration:
            return rng.uniform(-1, 1, means.shape).astype(np.float32)
        return np.tanh(means + np.exp(log_spreads) * rng.standard_normal(means.shape, np.float32))
