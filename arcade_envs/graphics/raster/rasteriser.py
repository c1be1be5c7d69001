"""The compiled rasteriser, which paints a display list small. No shape shrinks below one pixel."""

from typing import Any, NamedTuple

import numpy as np

from arcade_envs.core.compiler import compiled
from arcade_envs.graphics.art import lettering
from arcade_envs.graphics.art.lettering import GLYPHS
from arcade_envs.graphics.canvas import BOX, CIRCLE, GLYPH, LINE, RECT, SPRITE, Canvas
from arcade_envs.graphics.raster.atlas import LUMA, Atlas
from arcade_envs.graphics.raster.lanes import FILL_STEP, LANES, blend, copy, fill

FAR = 1 << 20  # pixels; anything beyond, or not a number, is treated as this far out


class Film(NamedTuple):
    """A square image being painted."""

    image: np.ndarray
    """Its bytes, and `LANES` spare ones."""
    size: int
    channels: int
    across: float
    """Pixels to a field pixel."""
    down: float


@compiled
def rasterise(canvas: Canvas, atlas: Atlas, film: Film) -> None:
    copy(film.image, 0, atlas.ink, 0, film.size * film.size * film.channels)
    for index in range(canvas.count):
        item = canvas.items[np.uint64(index)]  # unsigned, to spare the test for a negative index
        if item.kind != SPRITE:
            paint_shape(item, film)
        elif 0 <= item.code < len(atlas.tiles):
            paint_sprite(item, atlas, film)


@compiled
def pixel(position: float) -> int:
    """The pixel that holds `position`."""
    return int(min(position, FAR) + FAR) - FAR if position > -FAR else -FAR


@compiled
def paint_sprite(item: Any, atlas: Atlas, film: Film) -> None:
    tile, size, channels = atlas.tiles[np.uint32(item.code)], film.size, film.channels
    left, top = float(item.x) * film.across + tile.left, float(item.y) * film.down + tile.top
    start, rows, pitch, stride = int(tile.start), int(tile.height), tile.width * channels, size * channels
    if 0 <= left <= size - tile.width and 0 <= top <= size - rows:
        at, count = int(top) * stride + int(left) * channels, pitch
    else:
        x, y = pixel(left), pixel(top)
        start += max(-y, 0) * pitch + max(-x, 0) * channels
        at = max(y, 0) * stride + max(x, 0) * channels
        count, rows = (min(x + tile.width, size) - max(x, 0)) * channels, min(y + rows, size) - max(y, 0)
    if rows == 1 and 0 < count <= LANES:  # setting up the loops would cost more than the painting
        blend(film.image, at, atlas.ink, atlas.clarity, start, count)
        return
    while count > 0:
        for row in range(rows):
            blend(film.image, at + row * stride, atlas.ink, atlas.clarity, start + row * pitch, count)
        at, start, count = at + LANES, start + LANES, count - LANES


@compiled
def paint_shape(item: Any, film: Film) -> None:
    colour = int(item.colour)
    if film.channels == 1:
        gray = (
            LUMA[0] * (colour >> 16 & 255) + LUMA[1] * (colour >> 8 & 255) + LUMA[2] * (colour & 255)
        ) >> 8
        colour = gray * 0x010101
    x, y = float(item.x) * film.across, float(item.y) * film.down
    u, v = (
        float(item.u) * film.across,
        float(item.v if item.kind in (RECT, BOX, LINE) else item.u) * film.down,
    )
    if item.kind == LINE:
        x, y, u, v = (x + u) / 2, (y + v) / 2, u - x, v - y
        width, height = abs(u) + 2, abs(v) + 2
    elif not (u > 0 and v > 0):
        return
    elif item.kind in (RECT, BOX, GLYPH):
        width, height = (u * lettering.WIDTH, v * lettering.HEIGHT) if item.kind == GLYPH else (u, v)
        x, y = x + width / 2, y + height / 2
    else:
        width, height = 2 * u, 2 * v

    # The size is rounded by itself, so that a moving shape does not throb.
    columns, rows = max(pixel(width + 0.5), 1), max(pixel(height + 0.5), 1)
    left, top = pixel(x + 0.5 - columns / 2), pixel(y + 0.5 - rows / 2)
    first, last = max(left, 0), min(left + columns, film.size)
    for row in range(max(top, 0), min(top + rows, film.size)):
        at = row * film.size * film.channels
        if item.kind == RECT:
            for byte in range(first * film.channels, last * film.channels, FILL_STEP):
                fill(film.image, at + byte, colour, last * film.channels - byte)
            continue
        for column in range(first, last):
            if item.kind == LINE:
                inked = on_line(column + 0.5 - x, row + 0.5 - y, u, v)
            else:
                inked = covers(item, column - left + 0.5, row - top + 0.5, columns, rows)
            if inked:
                fill(film.image, at + column * film.channels, colour, film.channels)


@compiled
def on_line(x: float, y: float, dx: float, dy: float) -> bool:
    """Whether a line of extent (dx, dy) inks the pixel at (x, y) from its middle."""
    along, aside, run, rise = (x, y, dx, dy) if abs(dx) >= abs(dy) else (y, x, dy, dx)
    return abs(along) <= abs(run) / 2 + 0.5 and -0.5 < aside - (along * rise / run if run else 0.0) <= 0.5


@compiled
def covers(item: Any, x: float, y: float, columns: int, rows: int) -> bool:
    """Whether a glyph, box, circle or ring of so many pixels inks the point (x, y) from its corner."""
    if item.kind == GLYPH:
        return GLYPHS[item.code & 255, int(y / rows * lettering.HEIGHT), int(x / columns * lettering.WIDTH)]
    if item.kind == BOX:
        return min(x, y, columns - x, rows - y) < 1
    across, down = abs(2 * x / columns - 1), abs(2 * y / rows - 1)
    if across * across + down * down > 1:
        return False
    beside, below = across + 2 / columns, down + 2 / rows  # the next pixels outward
    return item.kind == CIRCLE or max(beside * beside + down * down, across * across + below * below) > 1
