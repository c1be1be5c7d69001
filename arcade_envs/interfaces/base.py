"""What every adapter offers on top of its own library's interface."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.batch import Engine
from arcade_envs.engine.options import OPTION_NAMES, Options
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.engine.upcoming import CHANGEABLE
from arcade_envs.interfaces.screen import Screen


class _Params(dict[str, Any]):
    """A copy of the overrides, where a change would be lost."""

    def __setitem__(self, *_: Any, **__: Any) -> None:
        raise TypeError("params cannot be changed in place: call configure(params={...})")

    update = __delitem__ = __setitem__

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Adapter:
    """`indices` pick environments from a batch: None for all, an index, a list of them or a boolean mask.

    Every option is also an attribute. Setting one takes effect, or is refused.
    """

    metadata: dict[str, Any]
    _batched = False
    _param_names: tuple[str, ...] = ()

    def __setattr__(self, name: str, value: Any) -> None:
        """`env.gravity = 0.3` changes CartPole, so here it must not pass in silence."""
        if name in self._param_names:
            self.engine.upcoming.refuse_if_ours(name, value)
        object.__setattr__(self, name, value)

    def _start_engine(self, game: str, count: int, options: Mapping[str, Any]) -> None:
        self.engine = Engine(load_game(game), count, Options.parse(options))
        self.metadata = self.engine.options.metadata
        self.screen = Screen(self.engine, self)
        self._param_names = tuple(param.name for param in self.game.params if not hasattr(self, param.name))

    @property
    def step_limit(self) -> int:
        """The most steps that an episode can take."""
        return self.engine.step_limit

    @property
    def game(self) -> Game:
        return self.engine.game

    @property
    def observation_names(self) -> tuple[str, ...]:
        """The name of each entry of the state observation."""
        return self.game.observation_names

    def get_action_meanings(self) -> list[str]:
        return list(self.engine.actions.meanings)

    def get_keys_to_action(self) -> dict[tuple[int, ...], Any]:
        """The key map that `gymnasium.utils.play` asks for."""
        return self.screen.key_map()

    def keyboard_action(self) -> Any:
        """The action for the keys and pads held now. Ends the program once the player closes the window."""
        return self.engine.actions.action_for(self.screen.controls())

    def configure(
        self,
        difficulty: Any = None,
        params: Mapping[str, Any] | None = None,
        indices: Any = None,
        *,
        start_level: Any = None,
        num_levels: Any = None,
    ) -> None:
        """Set the difficulty, parameters or range of levels, from each environment's next reset on.

        Each takes one value, or one for each environment picked. A parameter set to None follows the
        difficulty again.
        """
        changes = zip(CHANGEABLE, (difficulty, params, start_level, num_levels), strict=True)
        self.engine.upcoming.change(self.engine.rows(indices), dict(changes))

    def set_opponent(self, opponent: Any, indices: Any = None) -> None:
        """Give the second seat to anything with `predict`, or with None back to the built-in opponent."""
        self.engine.rivals.assign(opponent, self.engine.rows(indices))

    def clone_state(self, indices: Any = None) -> Snapshot:
        return self.engine.clone(self.engine.rows(indices))

    def restore_state(self, state: Snapshot, indices: Any = None) -> None:
        """Continue from a clone. A clone of one environment fills every slot picked."""
        self.engine.restore(state, self.engine.rows(indices))

    def _option(self, name: str, row: int) -> Any:
        if name == "opponent":
            pilots = self.engine.rivals.agents
            return next((pilot.agent for pilot in pilots if row in pilot.rows[pilot.seated]), None)
        if name not in CHANGEABLE:
            return getattr(self.engine.options, name)
        value = self.engine.upcoming.value(name, row)
        return _Params(value) if name == "params" else value

    def _set_option(self, name: str, value: Any, indices: Any = None) -> None:
        engine = self.engine
        if name == "opponent":
            self.set_opponent(value, indices)
        elif name == "params" and value in (None, {}):  # no overrides, so all go back
            self.configure(params=dict.fromkeys(param.name for param in self.game.params), indices=indices)
        elif name in CHANGEABLE and value is not None:
            self.configure(indices=indices, **{name: value})
        elif name in CHANGEABLE:
            raise ValueError(f"{name} must be an integer, not None")
        elif name != "render_mode":
            engine.upcoming.refuse_if_ours(name, value)
        elif value != engine.options.render_mode:
            Options.parse({name: value})
            engine.options = dataclasses.replace(engine.options, render_mode=value)
            self.screen.close()
            self.screen = Screen(engine, self)

    def _seed_from_generator(self: Any) -> int | None:
        """For a Gymnasium `reset` with no seed, the seed that `np_random` stands for, if it has a say."""
        if self._np_random_seed == -1:  # Gymnasium's mark for a generator that was assigned
            return int(self.np_random.integers(2**63))
        return None if self.engine.seeded else self.np_random_seed

    def _shut_down(self) -> None:
        if hasattr(self, "screen"):  # a constructor that raised leaves nothing to close
            self.screen.close()
            self.engine.close()


def _option_attribute(name: str) -> property:
    def get(self: Adapter) -> Any:
        if self._batched and name in (*CHANGEABLE, "opponent"):
            return tuple(self._option(name, row) for row in range(self.engine.count))
        return self._option(name, 0)

    return property(get, lambda self, value: self._set_option(name, value))


for _name in OPTION_NAMES:
    setattr(Adapter, _name, _option_attribute(_name))
