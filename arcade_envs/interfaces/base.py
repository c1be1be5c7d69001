"""What every adapter offers on top of its own library's interface."""

from collections.abc import Mapping
from typing import Any

from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.batch import Engine
from arcade_envs.engine.options import Options
from arcade_envs.engine.snapshot import Snapshot
from arcade_envs.interfaces.screen import Screen


class Adapter:
    """`indices` pick environments from a batch: None for all, an index, a list of them or a boolean mask."""

    def _start_engine(self, game: str, count: int, options: Mapping[str, Any]) -> None:
        self.engine = Engine(load_game(game), count, Options.parse(options))
        self.screen = Screen(self.engine)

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
        self, difficulty: Any = None, params: Mapping[str, Any] | None = None, indices: Any = None
    ) -> None:
        """Set the level or parameters, from each environment's next reset on.

        A value is one number, or one for each environment picked. A parameter set to None follows the
        level again.
        """
        self.engine.configure(self.engine.rows(indices), difficulty, params)

    def set_opponent(self, opponent: Any, indices: Any = None) -> None:
        """Give the second seat to anything with `predict`, or with None back to the built-in opponent."""
        self.engine.rivals.assign(opponent, self.engine.rows(indices))

    def clone_state(self, indices: Any = None) -> Snapshot:
        return self.engine.clone(self.engine.rows(indices))

    def restore_state(self, state: Snapshot, indices: Any = None) -> None:
        """Continue from a clone. A clone of one environment fills every slot picked."""
        self.engine.restore(state, self.engine.rows(indices))

    def _shut_down(self) -> None:
        if hasattr(self, "screen"):  # a constructor that raised leaves nothing to close
            self.screen.close()
            self.engine.close()
