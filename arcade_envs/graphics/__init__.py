"""What a game needs to draw itself. Importing this loads no pygame."""

from arcade_envs.graphics.canvas import Canvas, box, circle, line, number, rect, ring, sprite, text
from arcade_envs.graphics.look import Look, Sheet
from arcade_envs.graphics.picture import Picture

__all__ = [
    "Canvas",
    "Look",
    "Picture",
    "Sheet",
    "box",
    "circle",
    "line",
    "number",
    "rect",
    "ring",
    "sprite",
    "text",
]
