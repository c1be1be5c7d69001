"""How Collector looks."""

LOOK = None
