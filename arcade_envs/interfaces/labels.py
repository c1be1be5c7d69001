"""The label by which a saved model can tell what it was trained on."""

from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.engine.batch import Engine
from arcade_envs.engine.task import NOT_OF_THE_TASK


def labelled_action_space(engine: Engine) -> spaces.Space[Any]:
    """One environment's action space. Libraries save it with a model, and wrappers seldom replace it."""
    options = {name: value for name, value in engine.options.changed().items() if name not in NOT_OF_THE_TASK}
    if "params" in options:
        options["params"] = {name: np.asarray(value).tolist() for name, value in options["params"].items()}
    space = engine.actions.make_space()
    space.arcade_envs = {"game": engine.game.id, "options": options}  # type: ignore[attr-defined]
    return space
