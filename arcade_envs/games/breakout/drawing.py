"""How Breakout looks."""

LOOK = None
