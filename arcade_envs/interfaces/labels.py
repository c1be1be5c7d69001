"""The label by which a saved model can tell what it was trained on."""

import time
import weakref
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.engine.batch import Engine
from arcade_envs.engine.players.models import LABEL, fingerprint
from arcade_envs.engine.task import NOT_OF_THE_TASK


class _Label(dict[str, Any]):
    """Pickles as a plain dict, so that a zip opens without this package."""

    def __init__(self, engine: Engine, **entries: Any) -> None:
        super().__init__(entries)
        self._engine = weakref.ref(engine)

    def __reduce__(self) -> tuple[Any, ...]:
        """Adds the time, and the newest observation's fingerprint to show if a model got it unchanged."""
        entries, engine = dict(self), self._engine()
        if engine is None or not engine.seeded:
            return dict, (entries,)
        entries["saved_at"] = time.time_ns()
        if not engine.observer.pixels:
            newest = np.empty((1, *engine.observer.shape), np.float32)
            engine.observer.fill(engine.states, engine.all_rows[:1], 0, newest)
            entries["last_observation"] = fingerprint(newest[0])
        return dict, (entries,)


def labelled_action_space(engine: Engine) -> spaces.Space[Any]:
    """One environment's action space. Libraries save it with a model, and wrappers seldom replace it."""
    options = {name: value for name, value in engine.options.changed().items() if name not in NOT_OF_THE_TASK}
    if "params" in options:
        options["params"] = {name: np.asarray(value).tolist() for name, value in options["params"].items()}
    space = engine.actions.make_space()
    setattr(space, LABEL, _Label(engine, game=engine.game.id, options=options))
    return space
