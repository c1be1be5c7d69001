"""A model, its batch of games and its opponents, advanced one round at a time."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecTransposeImage

from arcade_agents.agents.export import agent_from_policy, copy_weights
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.seeds import training_seeds
from arcade_agents.training.recipes import ON_POLICY, input_weights, round_length
from arcade_agents.training.sb3.algorithms import make_model, set_progress, tune_thread
from arcade_agents.training.sb3.experience import Experience, OffPolicy, OnPolicy
from arcade_agents.training.sb3.normalizer import Normalizer
from arcade_agents.training.selfplay import Pool
from arcade_agents.training.settings import Settings
from arcade_envs.engine.options import SHAPING_OPTIONS
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.engine.threads import usable_cpus
from arcade_envs.sb3 import make_vec_env

ADOPTED_SAMPLES = 1e6  # the weight of a starting agent's normalisation


class Position(NamedTuple):
    """The batch after the last round that was learned from. Play may already have gone further."""

    games: Snapshot
    returns: np.ndarray
    episodes: np.ndarray


class Learner:
    """With `collect_ahead`, each round is played by the policy from before the update that precedes it.

    Playing and updating can then run side by side. They meet after every round, so the result is the same
    on one thread as on two.
    """

    def __init__(self, settings: Settings, device: torch.device) -> None:
        self.settings, recipe, options = settings, settings.recipe, dict(settings.options)
        self.steps, self.seconds = 0, 0.0
        self._ahead: Experience | None = None
        self._helper = None
        threads, cpus = recipe["torch_threads"], usable_cpus()
        if recipe["collect_ahead"] and options.get("num_threads") != 1 and cpus >= 2 * threads:
            self._helper = ThreadPoolExecutor(1, "arcade-envs-play", tune_thread, (threads,))
            options["num_threads"] = options.get("num_threads") or (1 if cpus == 2 * threads else None)
        if recipe["time_limit"]:
            limit = options.get("max_num_frames_per_episode") or recipe["time_limit"]
            options["max_num_frames_per_episode"] = min(limit, recipe["time_limit"])
        self.env = make_vec_env(settings.game, recipe["n_envs"], **options)
        self.env.configure(difficulty=np.resize(recipe["levels"], self.env.num_envs))
        self.pool = Pool(settings, self.env)
        scaled = recipe["normalize_observations"], recipe["normalize_rewards"]
        seen = VecTransposeImage(self.env) if options.get("obs_type") == "rgb" else self.env
        self.normalizer = Normalizer(seen, *scaled, recipe["gamma"], input_weights(self.env.game, recipe))
        self.model = make_model(settings.algo, recipe, self.normalizer, settings.seed, device)
        method = OnPolicy if settings.algo in ON_POLICY else OffPolicy
        self.method = method(settings, self.model, self.env.engine, self.normalizer)

    @property
    def fraction(self) -> float:
        return self.settings.budget.fraction(self.seconds, self.steps)

    def reset(self, parent: NetworkAgent | None = None) -> None:
        """Start the games. A trial round, off the clock, compiles them and gives the first statistics."""
        self._restart_games()
        self.normalizer.absorb(self.method.play(0, 0).statistics)
        if parent is not None:
            self._start_from(parent)
        self._restart_games()
        self._hand_over()

    def learn_round(self) -> None:
        method, fraction, start = self.method, self.fraction, self.steps
        experience = self._ahead or method.play(start, fraction)
        self.normalizer.absorb(experience.statistics)
        set_progress(self.model, self.settings.recipe, fraction)
        self.steps += self.env.num_envs * round_length(self.settings.algo, self.settings.recipe)
        if not self.settings.recipe["collect_ahead"]:
            method.learn(experience.data, start)
            self._hand_over()
            return
        self._hand_over()
        playing = self._helper.submit(method.play, self.steps, fraction) if self._helper else None
        method.learn(experience.data, start)
        self._ahead = playing.result() if playing else method.play(self.steps, fraction)

    def note_position(self) -> None:
        self.position = Position(
            self.env.clone_state(), self.method.returns.copy(), self.method.episodes.copy()
        )

    def recent(self) -> dict[str, float]:
        """Means over each game's latest episode, so that short episodes are not over-counted."""
        latest = self.position.episodes[:, self.pool.scored_rows]
        ended = latest[:, ~np.isnan(latest[0])]
        means = ended.mean(axis=1).tolist() if ended.size else [math.nan] * 3
        return dict(zip(("training_score", "reward", "length"), means, strict=True))

    def agent(self) -> NetworkAgent:
        settings, task = self.settings, self.settings.task
        if not all(parameter.isfinite().all() for parameter in self.model.policy.parameters()):
            raise ValueError(f"training diverged by step {self.steps:,}. Try a lower learning_rate")
        provenance = {
            "command": settings.command,
            "algo": settings.algo,
            "recipe": settings.recipe,
            "steps": self.steps,
        }
        return agent_from_policy(self.model.policy, task.game, task.options, self.normalizer, provenance)

    def act(self, observations: np.ndarray) -> np.ndarray:
        """The policy's best actions. For pixels, torch is several times as fast as the agent's NumPy."""
        return self.model.policy.predict(observations, deterministic=True)[0]

    def close(self) -> None:
        if self._helper:
            self._helper.shutdown()
        self.env.close()

    def _restart_games(self) -> None:
        self.env.seed(training_seeds(self.settings.seed, self.env.num_envs))
        self.env.reset()
        self.method.returns[:], self.method.episodes[:] = 0, np.nan

    def _hand_over(self) -> None:
        """Get the next round ready to be played. A checkpoint can play it again from here."""
        self.method.follow_policy()
        if self.pool.wants_member(self.steps):
            self.pool.add(self.agent())
        self.note_position()

    def _start_from(self, agent: NetworkAgent) -> None:
        theirs_is, ours_is = _outline(agent), _outline(self.agent())
        for part in sorted(theirs_is.keys() | ours_is.keys()):
            if theirs_is.get(part) != ours_is.get(part):
                raise ValueError(
                    f"cannot start from that agent: its {part} is {theirs_is.get(part)} and this run's is "
                    f"{ours_is.get(part)}. Give the options and hyperparameters that it was trained with"
                )
        copy_weights(agent, self.model.policy)
        self.normalizer.adopt(agent.tensors, ADOPTED_SAMPLES)


def _outline(agent: NetworkAgent) -> dict[str, Any]:
    shapes = {
        f"{name} shape": tensor.shape for name, tensor in agent.tensors.items() if name != "value.scale"
    }
    view = {name: getattr(agent.task.parsed, name) for name in SHAPING_OPTIONS}
    return shapes | vars(agent.architecture) | view
