"""A player's memory and random streams, over a batch of episodes that need not start together."""

import contextlib
import copy
import itertools
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from arcade_envs.engine.players.models import is_sb3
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
        self._shared_streams: _SharedStreams | None = None

    def decide(
        self, observations: Any, due: np.ndarray, starts: np.ndarray, deterministic: bool = True
    ) -> Any:
        """Actions for the rows in the mask `due`, of which `starts` are at the start of an episode."""
        self._stream, agent = self._stream or np.random.default_rng(), self.player.agent
        if self._ours:
            agent.rng = self._stream
            if agent.is_stateless and not self.player.wrapping.lenses:
                return agent.predict(observations[due], deterministic=deterministic)[0]
            return self._decide_by_cohort(observations, due, starts, deterministic)
        self._shared_streams = self._shared_streams or _SharedStreams(self._stream, agent)
        with self._shared_streams.swapped_in():
            return self._decide_by_cohort(observations, due, starts, deterministic)

    def _decide_by_cohort(
        self, observations: Any, due: np.ndarray, starts: np.ndarray, deterministic: bool
    ) -> Any:
        """The agent always gets the whole batch, so that each episode keeps its row."""
        if starts.any():
            self._enrol(due, starts)
        actions = None
        for cohort in np.unique(self._cohort_of[due]).tolist():
            members = due & (self._cohort_of == cohort)
            chosen, self._memories[cohort] = self.player.predict(
                observations, self._memories.get(cohort), starts & members, deterministic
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
        self._cohort_of[starts] = next(itertools.chain(open_now, unused))


class _SharedStreams:
    """An outside agent's own copies of the process-wide streams: Python's, NumPy's and torch's."""

    def __init__(self, stream: np.random.Generator, agent: Any) -> None:
        self._seed = int(stream.integers(2**32))
        self._states: dict[str, Any] = {
            "python": random.Random(self._seed).getstate(),
            "numpy": np.random.MT19937(self._seed),
        }
        if is_sb3(agent):  # DQN explores by sampling it
            agent.action_space.seed(self._seed)

    @contextlib.contextmanager
    def swapped_in(self) -> Iterator[None]:
        streams: dict[str, Any] = {
            "python": (random.getstate, random.setstate),
            "numpy": (np.random.get_bit_generator, np.random.set_bit_generator),  # type: ignore[attr-defined]
        }
        for device, generator in self._torch_generators():
            streams[device] = generator.get_state, generator.set_state
        theirs = {name: get() for name, (get, _) in streams.items()}
        try:
            for name, (_, put) in streams.items():
                put(self._states[name])
            yield
        finally:
            for name, (get, put) in streams.items():
                self._states[name] = get()
                put(theirs[name])

    def _torch_generators(self) -> Iterator[tuple[str, Any]]:
        if (torch := sys.modules.get("torch")) is not None:
            for generator in (torch.default_generator, *torch.cuda.default_generators):
                device = str(generator.device)
                if device not in self._states:
                    self._states[device] = torch.Generator(device).manual_seed(self._seed).get_state()
                yield device, generator
