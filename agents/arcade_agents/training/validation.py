"""Scoring the policy as it trains, on seeds that neither training nor evaluation uses."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from arcade_agents.agents.layers import ACTIVATIONS
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.seeds import validation_seeds
from arcade_agents.training.recipes import ON_POLICY
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.sb3 import make_vec_env

POINTS = 20
MOST_TIME = 0.1  # as a share of the run's
LONGEST_GAP = 600.0  # seconds, so that a long run has a fresh best agent too

# A run with a budget of steps must repeat, so it counts its work in place of reading the clock. These are
# typical costs in seconds; only their ratios matter.
UPDATE_COST = 1e-3
STEP_COST = {"state": 20e-6, "pixels": 300e-6}  # of a batch, whatever its size
WEIGHT_COST = {"state": 30e-12, "pixels": 130e-12}  # for each observation
LEARNING_PASSES = 2.5  # what learning from an observation costs, next to acting on it

Act = Callable[[np.ndarray], np.ndarray]


@dataclass
class Standing:
    """What validation has found and cost so far."""

    score: float = math.nan
    steps: int = 0
    seconds: float = 0.0
    """The latest point: its score, and where the run stood."""
    cost: float = 0.0
    total_cost: float = 0.0
    best_score: float = -math.inf


class Validator:
    def __init__(self, settings: Settings, agent: NetworkAgent) -> None:
        """`agent` is any of the run's, which shows the size of its network."""
        self.standing = Standing()
        self.best: NetworkAgent | None = None
        self._settings, recipe = settings, settings.recipe
        self._seeds = validation_seeds(settings.seed, recipe["validation_episodes"])

        weights = sum(
            array.size for name, array in agent.tensors.items() if name.startswith(("policy", "encoder"))
        )
        kind = "state" if agent.obs_type == "state" else "pixels"
        self._step_cost, self._observation_cost = STEP_COST[kind], weights * WEIGHT_COST[kind]
        on_policy = settings.algo in ON_POLICY
        interval = recipe["n_envs"] * recipe["n_steps" if on_policy else "train_freq"]
        batch = min(interval, recipe.get("batch_size", interval)) if on_policy else recipe["batch_size"]
        updates = recipe.get("n_epochs", 1) * (interval // batch) if on_policy else recipe["gradient_steps"]
        self._training_step_cost = (
            updates * (UPDATE_COST + LEARNING_PASSES * batch * self._observation_cost) / interval
        )

    def is_due(self, budget: Budget, seconds: float, steps: int) -> bool:
        """At each twentieth of the budget. A point that would take too much of the time so far waits."""
        latest = self.standing
        before, now = budget.fraction(latest.seconds, latest.steps), budget.fraction(seconds, steps)
        elapsed, gap = seconds, seconds - latest.seconds
        if budget.steps:
            elapsed, gap = steps * self._training_step_cost, (steps - latest.steps) * self._training_step_cost
        wanted = math.floor(before * POINTS) < math.floor(now * POINTS) or gap >= LONGEST_GAP
        affordable = latest.total_cost + 2 * latest.cost <= MOST_TIME * elapsed  # this point and the last
        return bool(self._seeds) and (now == 1 or (wanted and affordable))

    def validate(
        self, agent: NetworkAgent, budget: Budget, seconds: float, steps: int, act: Act | None = None
    ) -> float:
        """Add a point. The highest score makes the best agent, and the later of two equal ones wins.

        `act` is a quicker way to the agent's actions.
        """
        start = time.monotonic()
        score, lengths = self._play(agent, act)
        counted = float(lengths.max() * self._step_cost + lengths.sum() * self._observation_cost)
        cost = counted if budget.steps else time.monotonic() - start
        if score >= self.standing.best_score:
            self.best = agent
        best_score = max(score, self.standing.best_score)
        self.standing = Standing(score, steps, seconds, cost, self.standing.total_cost + cost, best_score)
        return score

    def defend(self, agent: NetworkAgent) -> None:
        """Make an agent of unknown score the one to beat."""
        if self._seeds:
            self.best, self.standing.best_score = agent, self._play(agent)[0]

    def _play(self, agent: NetworkAgent, given: Act | None = None) -> tuple[float, np.ndarray]:
        """The mean score and the lengths of a whole episode for each seed, at the run's own difficulties."""
        settings, count = self._settings, len(self._seeds)
        env = make_vec_env(settings.game, count, self._seeds, **settings.options | {"num_threads": 1})
        env.configure(difficulty=np.resize(settings.recipe["levels"], count))
        observations, step = env.reset(), env.engine.step
        act, playing = given or _player(agent, count), count
        actions, rows = act(observations), np.arange(count)
        while True:
            observations, _, terminated, truncated, scores, ended = step(actions, False)
            if ended == count:
                env.close()
                return float(scores.mean()), env.engine.states["steps"]
            if count - ended < playing * 0.75:  # stop thinking for the games that are over
                rows = np.flatnonzero(~(terminated | truncated))
                act, playing = given or _player(agent, len(rows)), len(rows)
            if playing == count:
                actions = act(observations)
            else:
                actions[rows] = act(observations.take(rows, axis=0))


def _player(agent: NetworkAgent, count: int) -> Act:
    """The agent's best actions for `count` observations.

    Episodes last thousands of steps, so each NumPy call's overhead counts. In float32, and with nothing to
    broadcast, the usual network is over twice as fast as in `agent.act`.
    """
    tensors = agent.tensors
    if "observation.mean" not in tensors or agent.task.parsed.continuous:
        return lambda observations: agent.act(observations, True)

    def for_each_row(array: np.ndarray) -> np.ndarray:
        return np.tile(array.ravel(), (count, 1))

    mean, scale = for_each_row(tensors["observation.mean"]), for_each_row(tensors["observation.scale"])
    high, low = np.full_like(mean, agent.architecture.clip), np.full_like(mean, -agent.architecture.clip)
    names = [f"policy.{index}" for index in range(sum(name.startswith("policy") for name in tensors) // 2)]
    *hidden, (last, last_bias) = [
        (tensors[f"{name}.weight"].T.copy(), for_each_row(tensors[f"{name}.bias"])) for name in names
    ]
    activate = ACTIVATIONS[agent.architecture.activation]

    def act(observations: np.ndarray) -> np.ndarray:
        x = np.maximum(np.minimum((observations.reshape(count, -1) - mean) * scale, high), low)
        for matrix, bias in hidden:
            x = activate(x.dot(matrix) + bias)
        return (x.dot(last) + last_bias).argmax(1)

    return act
