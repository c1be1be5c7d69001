"""A two-seat game as a PettingZoo environment, parallel or AEC."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from arcade_envs.core.checks import check_names
from arcade_envs.engine.options import OPTION_NAMES
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.engine.threads import insist
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space

FIRST, SECOND = PLAYERS = ("player_0", "player_1")


class ParallelDuel(Adapter, ParallelEnv):
    """Each player sees the game from its own side, in the single-agent layout."""

    def __init__(self, game: str, max_cycles: int | None = None, **options: Any) -> None:
        for name in ("opponent", "num_threads"):
            if name in options:
                raise ValueError(f"{name} is not an option here: this is one game, and you play both seats")
        if max_cycles is not None and options.setdefault("max_episode_steps", max_cycles) != max_cycles:
            raise ValueError("max_cycles is PettingZoo's name for max_episode_steps: give one of them")
        self._start_engine(game, 1, options)
        if self.game.seats != 2:
            raise ValueError(f"{self.game.title} has one seat")
        name = self.game.id.rpartition("/")[2].lower().replace("-", "_")
        self.metadata |= {"name": name, "is_parallelizable": True}
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: self.engine.observer.make_space() for player in PLAYERS}
        self.action_spaces = {player: labelled_action_space(self.engine) for player in PLAYERS}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict, dict]:
        self.engine.reset(self.engine.all_rows, [seed], options)
        self.agents = list(PLAYERS)
        self.screen.after_reset()
        return self.observe(), self.infos()

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        if not self.agents:
            self.engine.check_running("step")
            raise ResetNeeded("cannot step: the episode has ended")
        if len(actions) != 2 or FIRST not in actions or SECOND not in actions:
            check_names("player", actions, PLAYERS)
            raise ValueError(f"step needs an action for each of {FIRST} and {SECOND}")
        table, row = self.engine.actions.read_one(actions[SECOND])
        try:
            seen, reward, terminated, truncated = self.engine.step_one(actions[FIRST], table[row : row + 1])
            if terminated or truncated:
                self.agents = []
            observations = {FIRST: seen, SECOND: self.engine.observe(1)[0]}
        except BaseException:
            insist(self._list_players, self.observe)
            raise
        return (
            observations,
            {FIRST: reward, SECOND: 0.0 - reward},
            {FIRST: terminated, SECOND: terminated},
            {FIRST: truncated, SECOND: truncated},
            self.infos(),
        )

    def observe(self) -> dict[str, np.ndarray]:
        """What each player sees now, as after `restore_state`."""
        return {player: self.engine.observe(seat)[0] for seat, player in enumerate(PLAYERS)}

    def infos(self) -> dict[str, dict[str, Any]]:
        info = self.engine.info_of_one()
        return {FIRST: info, SECOND: {**info, "score": -info["score"]}}

    def set_opponent(self, opponent: Any, indices: Any = None) -> None:
        raise ValueError("there is no opponent to set: you play both seats")

    def restore_state(self, state: Snapshot, indices: Any = None) -> None:
        super().restore_state(state, indices)
        self._list_players()

    def _list_players(self) -> None:
        self.agents = [] if len(self.engine.ended_rows()) else list(PLAYERS)

    def render(self) -> Any:
        frames = self.screen.render()
        return frames and frames[0]

    def close(self) -> None:
        self._shut_down()


class TurnDuel(parallel_to_aec_wrapper):
    """The players choose in turn, and the game steps once both have chosen."""

    env: ParallelDuel

    def __init__(self, env: ParallelDuel) -> None:
        super().__init__(env)
        self.metadata = env.metadata  # shared, so that the window sees a change of render_fps

    def step(self, action: Any) -> None:
        self.env.engine.check_running("step")
        if self.env.agents:
            self.env.engine.actions.read_one(action)  # refuse a bad action on the turn that gave it
        super().step(action)

    def observe(self, agent: str) -> np.ndarray:
        return self.env.engine.observe(PLAYERS.index(agent))[0]  # never stale after restore_state

    def clone_state(self) -> Snapshot:
        """The game as at the start of this round of turns."""
        return self.env.clone_state()

    def restore_state(self, state: Snapshot) -> None:
        self.env.restore_state(state)  # refuses a foreign state before anything changes
        self.reset()  # rewinds the turn order
        self.env.restore_state(state)
        restored = self.env.engine.states[0]
        self.infos = self.env.infos()
        self.terminations = dict.fromkeys(PLAYERS, bool(restored.terminated))
        self.truncations = dict.fromkeys(PLAYERS, bool(restored.truncated))


def _forwarded(name: str) -> property:
    return property(lambda self: getattr(self.env, name), lambda self, value: setattr(self.env, name, value))


for _name in OPTION_NAMES:  # they belong to the game underneath
    setattr(TurnDuel, _name, _forwarded(_name))
