"""The arcade: screens, sound and high scores, over the same environments that agents get."""
