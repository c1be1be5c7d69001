"""How Spacewar looks."""

LOOK = None
