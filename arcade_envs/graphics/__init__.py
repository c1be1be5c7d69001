"""What a game needs to draw itself. Importing this loads no pygame."""

from arcade_envs.graphics.art.picture import Picture
from arcade_envs.graphics.canvas import Canvas, box, circle, line, number, rect, ring, sprite, text
from arcade_envs.graphics.look import Look, Sheet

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
