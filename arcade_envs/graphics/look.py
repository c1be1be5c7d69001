"""A game's look: its drawing functions and its art."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

from arcade_envs.core.game import State
from arcade_envs.graphics.art.picture import Picture
from arcade_envs.graphics.canvas import Canvas

Draw: TypeAlias = Callable[[State, Canvas, int], None]
"""`draw(s, canvas, seat)`, marked `@compiled`. It only reads the state."""

Backdrop: TypeAlias = int | Callable[[], Picture]
"""A colour, or a function that makes a picture to stretch over the field."""


class Sprite(NamedTuple):
    full: Callable[[], Picture]
    small: Callable[[], Picture] | None
    least: tuple[int, int]


class Sheet:
    """A game's sprites. Each is numbered when it is added, and made only when something shows it."""

    def __init__(self) -> None:
        self.sprites: list[Sprite] = []
        self.codes: dict[str, int] = {}

    def add(
        self,
        name: str,
        make: Callable[[int], Picture],
        frames: int = 1,
        *,
        small: Callable[[int], Picture] | None = None,
        least: tuple[int, int] = (1, 1),
        decoration: bool = False,
    ) -> int:
        """Add `make(frame)` for each frame, and return the first one's number. The others follow it.

        Pixel observations show `small(frame)` if it is given, at no fewer pixels across and down than
        `least`. They leave out a `decoration`.
        """
        if name in self.codes:
            raise ValueError(f"the sheet already has a sprite called {name!r}")
        self.codes[name] = len(self.sprites)
        for frame in range(frames):
            shrunk = None if decoration else partial(small or make, frame)
            self.sprites.append(Sprite(partial(make, frame), shrunk, least))
        return self.codes[name]


@dataclass(frozen=True, eq=False)
class Look:
    """How a game is drawn. Only `draw` is needed."""

    draw: Draw
    """Draws all that matters for play, both at full size and in pixel observations."""
    background: Backdrop = 0x000000
    small_background: Backdrop | None = None
    """A plainer background for pixel observations."""
    sheet: Sheet = field(default_factory=Sheet)
    behind: Draw | None = None
    """Scenery under `draw`, at full size only."""
    in_front: Draw | None = None
    """Effects and lettering over `draw`, at full size only."""
    hitboxes: Draw | None = None
    """Outlines of the shapes that the rules test, on top of everything, when asked for."""
    accent: tuple[int, int, int] = (255, 205, 90)
    """The game's colour in the arcade's menus."""
    legend: tuple[tuple[str, str], ...] = ()
    """Sprite names and captions for the start screen."""
    endings: tuple[str, str] | None = None
    """Sprite names for the end of a game: failure, then success."""

    def backdrop(self, *, small: bool) -> Picture:
        chosen = self.small_background if small and self.small_background is not None else self.background
        return chosen() if callable(chosen) else Picture(1, 1, colour=chosen)
