"""The window, and the keys and pads that it reads."""
