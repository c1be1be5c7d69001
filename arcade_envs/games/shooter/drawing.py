"""How Shooter looks."""

LOOK = None
