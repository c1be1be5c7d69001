"""A model, its batch of games and its opponents, advanced one round at a time."""

import math
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecTransposeImage

from arcade_agents.agents.export import agent_from_policy, copy_weights
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.seeds import training_seeds
from arcade_agents.training.recipes import ON_POLICY, input_weights
from arcade_agents.training.sb3.algorithms import make_model, set_progress
from arcade_agents.training.sb3.rollouts import EpisodeEnds, QuickNormalize
from arcade_agents.training.selection import MARKS, Candidate, shortlisted
from arcade_agents.training.selfplay import Pool
from arcade_agents.training.settings import Settings
from arcade_envs.sb3 import make_vec_env

OFF_POLICY_ROUND = 16  # collections and updates
ADOPTED_SAMPLES = 1e6  # the weight of a starting agent's normalisation


class Learner:
    def __init__(self, settings: Settings, device: torch.device) -> None:
        self.settings, recipe = settings, settings.recipe
        self.on_policy = settings.algo in ON_POLICY
        self.seconds = 0.0
        self.shortlist: list[Candidate] = []
        limit = {"max_num_frames_per_episode": recipe["time_limit"]} if recipe["time_limit"] else {}
        self.env = make_vec_env(settings.game, recipe["n_envs"], **limit | settings.options)
        self.env.configure(difficulty=np.resize(recipe["levels"], self.env.num_envs))
        self.pool = Pool(settings, self.env)
        scaled = recipe["normalize_observations"], recipe["normalize_rewards"]
        # SB3 would transpose last of all, but its replay buffers take what the normaliser was given.
        seen = VecTransposeImage(self.env) if settings.options.get("obs_type") == "rgb" else self.env
        self.normalizer = QuickNormalize(seen, *scaled, recipe["gamma"], input_weights(self.env.game, recipe))
        self.model = make_model(settings.algo, recipe, self.normalizer, settings.seed, device)
        self.env.seed(training_seeds(settings.seed, self.env.num_envs))  # SB3 has just set seed + i
        self.episodes = EpisodeEnds(self.env.num_envs, bootstrap=self.on_policy)

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def fraction(self) -> float:
        return self.settings.budget.fraction(self.seconds, self.steps)

    def reset(self) -> None:
        """Start the games. This compiles what a round needs, so that the clock need not wait for it."""
        self.model.learn(0, self.episodes)
        start = self.env.clone_state()
        self.env.step(np.array([self.env.action_space.sample()] * self.env.num_envs))
        self.env.restore_state(start)

    def start_from(self, agent: NetworkAgent) -> None:
        ours = self.agent()
        theirs_is, ours_is = (_outline(network) for network in (agent, ours))
        for part in sorted(theirs_is.keys() | ours_is.keys()):
            if theirs_is.get(part) != ours_is.get(part):
                raise ValueError(
                    f"cannot start from that agent: its {part} is {theirs_is.get(part)} and this run's is "
                    f"{ours_is.get(part)}. Give the options and hyperparameters that it was trained with"
                )
        copy_weights(agent, self.model.policy)
        self.normalizer.adopt(agent.tensors, ADOPTED_SAMPLES)

    def learn_round(self) -> None:
        """One rollout and its updates, or a few of an off-policy algorithm's."""
        recipe = self.settings.recipe
        if self.pool.wants_member(self.steps):
            self.pool.add(self.agent())
        set_progress(self.model, recipe, self.fraction)
        length = recipe["n_steps"] if self.on_policy else recipe["train_freq"] * OFF_POLICY_ROUND
        self.model.learn(length * recipe["n_envs"], self.episodes, None, reset_num_timesteps=False)

    def put_forward(self, previous_fraction: float) -> None:
        """Offer the agent to the shortlist if the last round crossed a mark."""
        if math.floor(previous_fraction * MARKS) < math.floor(self.fraction * MARKS) < MARKS:
            self.shortlist = shortlisted([*self.shortlist, Candidate(self.agent(), self.recent()["score"])])

    def recent(self) -> dict[str, float]:
        """Means over each environment's latest episode, so that short episodes are not over-counted."""
        latest = self.episodes.latest[:, self.pool.scored_rows]
        ended = latest[:, ~np.isnan(latest[0])]
        means = ended.mean(axis=1).tolist() if ended.size else [math.nan] * 3
        return dict(zip(("score", "reward", "length"), means, strict=True))

    def agent(self) -> NetworkAgent:
        settings = self.settings
        if not all(parameter.isfinite().all() for parameter in self.model.policy.parameters()):
            raise ValueError(f"training diverged by step {self.steps:,}. Try a lower learning_rate")
        provenance = {
            "command": settings.command,
            "algo": settings.algo,
            "recipe": settings.recipe,
            "steps": self.steps,
        }
        return agent_from_policy(
            self.model.policy, settings.game, settings.options, self.normalizer, provenance
        )


def _outline(agent: NetworkAgent) -> dict[str, Any]:
    shapes = {
        f"{name} shape": tensor.shape for name, tensor in agent.tensors.items() if name != "value.scale"
    }
    return shapes | vars(agent.architecture) | agent.options
