"""A player's memory and random streams, over a batch of episodes that need not start together."""

import copy
import functools
import itertools
import random
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.engine.players.player import Player


def stream_for(seed: int | None, seat: int) -> np.random.Generator:
    return np.random.default_rng(seed).spawn(2)[seat]


class Mind:
    def __init__(self, player: Player, count: int, stream: np.random.Generator | None = None) -> None:
        self._ours = hasattr(player.agent, "fitted_to")
        # Ours draw from a stream of their own, in a copy, so that the caller's is left alone.
        self.player = replace(player, agent=copy.copy(player.agent)) if self._ours else player
        self._cohort_of = np.zeros(count, int)
        self._memories: dict[int, Any] = {}
        """A memory cannot be split by row, so rows that decide at other moments get another."""
        self.use(stream)

    def use(self, stream: np.random.Generator | None) -> None:
        """Take every random choice from `stream`. Without one, each copy draws its own when it is needed."""
        self._stream = stream
        self._shared: SharedStreams | None = None

    @property
    def shared_streams(self) -> "SharedStreams":
        """Entering it costs more than many agents do, so a caller that can will stay inside for long."""
        if self._shared is None:
            seed = int((self._stream or np.random.default_rng()).spawn(1)[0].integers(2**32))
            self._shared = SharedStreams(seed, getattr(self.player.agent, "action_space", None))
        return self._shared

    def decide(
        self, observations: Any, due: np.ndarray, starts: np.ndarray, deterministic: bool = True
    ) -> Any:
        """Actions for the rows in the mask `due`, of which `starts` are at the start of an episode."""
        if not self._ours:
            with self.shared_streams:
                return self._decide_by_cohort(observations, due, starts, deterministic)
        agent = self.player.agent
        agent.rng = self._stream = self._stream or np.random.default_rng()
        if agent.is_stateless and not self.player.wrapping.lenses:
            return agent.predict(observations[due], deterministic=deterministic)[0]
        return self._decide_by_cohort(observations, due, starts, deterministic)

    def _decide_by_cohort(
        self, observations: Any, due: np.ndarray, starts: np.ndarray, deterministic: bool
    ) -> Any:
        """The agent always gets the whole batch, so that each episode keeps its row."""
        if starts.any():
            self._enrol(due, starts)
        actions = None
        for cohort, memory in self._memories.items():
            members = due & (self._cohort_of == cohort)
            if not members.any():
                continue
            chosen, self._memories[cohort] = self.player.predict(
                observations, memory, starts & members, deterministic
            )
            if actions is None:
                actions = np.array(chosen)
            else:
                actions[members] = np.asarray(chosen)[members]
        assert actions is not None
        return actions[due]

    def _enrol(self, due: np.ndarray, starts: np.ndarray) -> None:
        """New episodes join a cohort that decides now, if the agent can be told to forget single rows."""
        kept = set(self._cohort_of[~starts].tolist())
        self._memories = {cohort: state for cohort, state in self._memories.items() if cohort in kept}
        told = "episode_start" in self.player.keywords
        open_now = (
            cohort
            for cohort in np.unique(self._cohort_of[due & ~starts]).tolist()
            if told or self._memories[cohort][0] is None
        )
        unused = (cohort for cohort in itertools.count() if cohort not in kept)
        self._cohort_of[starts] = joined = next(itertools.chain(open_now, unused))
        self._memories.setdefault(joined, None)


class SharedStreams:
    """An agent's own copies of the streams that it shares with the user, in force inside a `with` block.

    They are Python's, NumPy's, torch's, and that of its action space, which DQN samples to explore.
    """

    def __init__(self, seed: int, space: Any) -> None:
        self._seed, self._space, self._depth = seed, space, 0
        self._set_aside: dict[Any, Any] = {
            "python": random.Random(seed).getstate(),
            "numpy": np.random.MT19937(seed),
            "space": np.random.PCG64(seed).state,
        }
        self._in_force: dict[Any, tuple[Callable[[], Any], Callable[[Any], Any]]] = {}

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._in_force = self._accessors()
            self._swap()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._swap()
            self._in_force = {}  # it would not pickle

    def _swap(self) -> None:
        for name, (get, put) in self._in_force.items():
            self._set_aside[name], _ = get(), put(self._set_aside[name])

    def _accessors(self) -> dict[Any, Any]:
        found: dict[Any, Any] = {
            "python": (random.getstate, random.setstate),
            "numpy": (np.random.get_bit_generator, np.random.set_bit_generator),  # type: ignore[attr-defined]
        }
        if isinstance(self._space, spaces.Space):
            bits = self._space.np_random.bit_generator
            found["space"] = (lambda: bits.state), functools.partial(setattr, bits, "state")
        if (torch := sys.modules.get("torch")) is not None:
            for generator in (torch.default_generator, *torch.cuda.default_generators):
                if (device := generator.device) not in self._set_aside:
                    self._set_aside[device] = torch.Generator(device).manual_seed(self._seed).get_state()
                found[device] = generator.get_state, generator.set_state
        return found
