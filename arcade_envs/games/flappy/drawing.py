"""How Flappy looks."""

LOOK = None
