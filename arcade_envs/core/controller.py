"""One stick and one button, and the 18 actions that name their positions."""

from typing import NamedTuple

ACTIONS = (
    "NOOP", "FIRE", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT",
    "UPFIRE", "RIGHTFIRE", "LEFTFIRE", "DOWNFIRE", "UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE",
    "DOWNLEFTFIRE",
)  # fmt: skip


class Controls(NamedTuple):
    """What the rules see of a player. `x` and `y` are in [-1, 1], and `y` points down like the screen."""

    x: float
    y: float
    fire: bool


def controls_of(action: str) -> Controls:
    return Controls(
        float(("RIGHT" in action) - ("LEFT" in action)),
        float(("DOWN" in action) - ("UP" in action)),
        "FIRE" in action,
    )


def nearest_action(controls: Controls, actions: tuple[str, ...]) -> int:
    """The index of the action that does most of `controls` and nothing else."""
    wanted = [(axis > 0) - (axis < 0) for axis in map(float, controls)]

    def parts_done(index: int) -> int:
        parts = controls_of(actions[index])
        if any(part and part != want for part, want in zip(parts, wanted, strict=True)):
            return -1
        return sum(map(bool, parts))

    return max(range(len(actions)), key=parts_done)
