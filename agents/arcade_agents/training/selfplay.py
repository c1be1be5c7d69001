"""Who the learner meets in a two-seat game: earlier selves, the scripted agent and the built-in opponent."""

from typing import Any

import numpy as np

import arcade_agents
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.training.settings import Settings


class Pool:
    """The first rows of the batch keep the built-in opponent; the last face earlier selves."""

    def __init__(self, settings: Settings, env: Any) -> None:
        recipe, count = settings.recipe, env.num_envs
        self.members: list[NetworkAgent] = []
        self.generation = 0
        """How many selves have joined."""
        self._env, self._recipe, self._seed = env, recipe, settings.seed
        first_self = count - round(recipe["self_play"] * count)
        first_scripted = max(0, first_self - round(recipe["scripted_play"] * count))
        self.scored_rows = slice(first_scripted or first_self or count)
        """The rows whose opponent stays the same, so that their scores show progress."""
        seats = np.array_split(np.arange(first_self, count), recipe["pool_seats"])
        self._seats = [rows for rows in seats if len(rows)]
        if first_scripted < first_self:
            scripted = arcade_agents.load("scripted", settings.game)
            env.set_opponent(scripted, np.arange(first_scripted, first_self))

    def wants_member(self, steps: int) -> bool:
        return bool(self._seats) and steps >= self.generation * self._recipe["pool_every"]

    def add(self, agent: NetworkAgent) -> None:
        """A full pool drops a member at random, so that it keeps some old ones and more new ones."""
        self.generation += 1
        if len(self.members) == self._recipe["pool_size"]:
            del self.members[self._rng(0).integers(len(self.members))]
        self.members.append(agent)
        self.seat()

    def seat(self) -> None:
        """The newest member takes the first seat, and the others are drawn from the whole pool."""
        if self.members:
            drawn = self._rng(1).permutation(len(self.members) - 1).tolist()
            order = np.resize([len(self.members) - 1, *drawn], len(self._seats))
            for member in np.unique(order):
                rows = [self._seats[seat] for seat in np.flatnonzero(order == member)]
                self._env.set_opponent(self.members[member], np.concatenate(rows))

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, self.generation, purpose])
