"""An environment's pictures, window and keys. pygame is imported only when one of them is used."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from arcade_envs.core.checks import require_extra
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import FPS
from arcade_envs.engine.batch import Engine

if TYPE_CHECKING:
    from arcade_envs.graphics.painter import Painter
    from arcade_envs.graphics.window.keys import Input
    from arcade_envs.graphics.window.window import Window


class Screen:
    """In `human` mode the window follows the first environment, frame by frame."""

    def __init__(self, engine: Engine, owner: Any) -> None:
        self._engine = engine
        self._mode = engine.options.render_mode
        self._owner: Any = None  # the environment, whose metadata sets the window's pace
        engine.on_frame = None
        if self._mode == "human":
            require_extra("play", "pygame")
            self._owner, engine.on_frame = owner, self._show

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, (self._engine, self._owner)  # a copy opens its own window

    @functools.cached_property
    def _painter(self) -> "Painter":
        from arcade_envs.graphics.painter import Painter

        return Painter(self._engine.game)

    @functools.cached_property
    def _window(self) -> "Window | None":
        """None without a display, where Gymnasium's checker still expects `human` mode to run."""
        from arcade_envs.graphics.window.window import Window, has_display

        return Window(self._engine.game.title, self._engine.game.size) if has_display() else None

    @functools.cached_property
    def _input(self) -> "Input":
        from arcade_envs.graphics.window.keys import Input

        return Input()

    def _show(self, states: np.ndarray) -> None:
        if self._window and not self._window.closed:
            self._window.show(self._painter.paint(states), self._frames_a_second())
            self._input.feed(self._window.events())

    def _frames_a_second(self) -> float:
        """`render_fps` counts steps. As it comes it is rounded, and stands for the game's true speed."""
        options, wanted = self._engine.options, self._owner.metadata["render_fps"]
        return FPS if wanted == options.metadata["render_fps"] else (wanted or 0) * options.frameskip

    def after_reset(self) -> None:
        if self._mode == "human":
            self._show(self._engine.states)

    def render(self) -> tuple[np.ndarray, ...] | None:
        """A picture of each environment in `rgb_array` mode. In `human` mode, steps draw themselves."""
        self._engine.check_running("render")
        if self._mode != "rgb_array":
            return None
        return tuple(
            _even(self._painter.pixels(self._engine.states, row)) for row in range(self._engine.count)
        )

    def controls(self) -> Controls:
        if self._mode != "human":
            raise ValueError("keyboard_action() reads the window's keys, so it needs render_mode='human'")
        if self._window is None:
            raise OSError("keyboard_action() needs a window, and there is no display")
        self._input.feed(self._window.events())
        if self._window.closed:
            raise SystemExit
        return self._input.controls_for(self._engine.game.actions)

    def key_map(self) -> dict[tuple[int, ...], Any]:
        from arcade_envs.graphics.window.keys import keys_to_controls

        action_for = functools.cache(self._engine.actions.action_for)
        return {keys: action_for(held) for keys, held in keys_to_controls(self._engine.game.actions).items()}

    def close(self) -> None:
        """A new window opens if the environment is reset again."""
        self.__dict__.pop("_input", None)
        if window := self.__dict__.pop("_window", None):
            window.close()


def _even(picture: np.ndarray) -> np.ndarray:
    """Repeat the last row or column of an odd size: video that browsers play (yuv420p) needs even sides."""
    for axis in (0, 1):
        if picture.shape[axis] % 2:
            picture = np.concatenate([picture, picture.take([-1], axis)], axis)
    return picture
