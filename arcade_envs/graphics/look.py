"""A game's look: its drawing functions, its art, and its sounds and words in the arcade."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from arcade_envs.core.checks import check_names
from arcade_envs.core.events import Event
from arcade_envs.core.game import State
from arcade_envs.core.sounds import Tune
from arcade_envs.graphics.art.picture import Picture
from arcade_envs.graphics.canvas import Canvas

Draw: TypeAlias = Callable[[State, Canvas, int], None]
"""`draw(s, canvas, seat)`, marked `@compiled`. It only reads the state."""

Backdrop: TypeAlias = int | Callable[[], Picture]
"""A colour, or a function that makes a picture to stretch over the field."""

OUTCOMES = ("won", "lost", "draw", "time")
"""How a game can end. Only a game for two has draws, and "time" is the limit on frames."""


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
        scale: tuple[float, float] = (1, 1),
        small: Callable[[int], Picture] | None = None,
        least: tuple[int, int] = (1, 1),
        decoration: bool = False,
    ) -> int:
        """Add `make(frame)` for each frame, and return the first one's number. The others follow it.

        `scale` stretches those pictures across and down, so that art can follow a size in the rules.
        Pixel observations show `small(frame)` if it is given, at no fewer pixels across and down than
        `least`. They leave out a `decoration`.
        """
        if name in self.codes:
            raise ValueError(f"the sheet already has a sprite called {name!r}")
        self.codes[name] = len(self.sprites)
        for frame in range(frames):
            full = partial(_stretched, make, frame, scale)
            shrunk = None if decoration else partial(small, frame) if small else full
            self.sprites.append(Sprite(full, shrunk, least))
        return self.codes[name]


def _stretched(make: Callable[[int], Picture], frame: int, scale: tuple[float, float]) -> Picture:
    picture = make(frame)
    width, height = (max(round(extent * by), 1) for extent, by in zip(picture.size, scale, strict=True))
    if (width, height) == picture.size:
        return picture
    rows, columns, _ = picture.dots.shape
    result = Picture(width, height)
    result.dots[:] = picture.dots[
        (result.y * rows / height).astype(int), (result.x * columns / width).astype(int)
    ]
    return result


@dataclass(frozen=True, eq=False)
class Look:
    """How a game is drawn, and how the arcade presents it. Only `draw` is needed."""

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
    ending_text: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """A heading and a sentence for the last card, in place of the arcade's, for any of `OUTCOMES`."""
    won: Callable[[State], bool] | None = None
    """Whether a finished game for one was won, if `s.success` does not say. It is plain Python."""
    music: Tune | None = None
    sounds: Mapping[Event, np.ndarray] = field(default_factory=dict)
    """Samples from `tone`, `hiss` or `melody`, in place of the arcade's sound for a kind of event."""
    credit: str = ""
    """The game's entry on the credits screen."""

    def __post_init__(self) -> None:
        check_names("outcome", self.ending_text, OUTCOMES)

    def backdrop(self, *, small: bool) -> Picture:
        chosen = self.small_background if small and self.small_background is not None else self.background
        return chosen() if callable(chosen) else Picture(1, 1, colour=chosen)
