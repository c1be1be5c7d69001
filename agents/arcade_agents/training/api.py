"""`arcade_agents.train`."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcade_agents.agents.loading import BASELINES, built_in_name, load_saved
from arcade_agents.training import folder as folders
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.core.checks import require_extra
from arcade_envs.core.registry import game_name
from arcade_envs.storage.files import user_path

if TYPE_CHECKING:
    from arcade_agents.training.loop import Run


def require_training() -> None:
    require_extra("train", "stable_baselines3", "tensorboard", "matplotlib", "filelock", "joblib")


def train(
    game: str,
    seconds: float | None = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    algo: str | None = None,
    options: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    device: str = "cpu",
    resume: bool = False,
    start_from: str | os.PathLike[str] | None = None,
    on_progress: "Callable[[Run], None] | None" = None,
) -> "Run":
    """Train an agent and write its run folder: by default PPO, for 60 seconds, with seed 0, in runs/GAME-N.

    `options` go to the environment and `hyperparameters` override the game's recipe. `resume` continues
    the run in `out`, or the game's newest; a budget given with it is the run's new total. `start_from`
    begins a new run with another agent's weights. Ctrl-C and SIGTERM take effect once the run is saved.
    """
    require_training()
    game = game_name(game)
    budget = Budget.given(seconds, steps)
    options, hyperparameters = dict(options or {}), dict(hyperparameters or {})
    folder = None if out is None else user_path(out)
    parent: Any = None
    if resume:
        folder = folder or folders.newest_folder(game)
        settings = folders.read_settings(folder)
        _check_same(
            settings, {"game": game, "algo": algo and algo.lower(), "seed": seed}, options, hyperparameters
        )
        if (seconds, steps) != (None, None) and budget != settings.budget:
            settings = settings.extended(budget)
    else:
        settings = Settings.plan(
            game, algo or "ppo", 0 if seed is None else seed, budget, options, hyperparameters
        )
        if folder is not None:
            folders.check_unused(folder)
        if start_from is not None:
            if built_in_name(start_from) in BASELINES:
                raise ValueError(f"the {start_from} agent has no weights to start from")
            parent = load_saved(built_in_name(start_from) or start_from, game)
            settings = settings.started_from(Path(start_from), parent.provenance.get("command"))

    from arcade_agents.training.learner import Learner
    from arcade_agents.training.loop import Loop
    from arcade_agents.training.sb3.algorithms import find_device, torch_tuned

    with contextlib.ExitStack() as stack:
        stack.enter_context(torch_tuned(settings.recipe["torch_threads"]))
        learner = Learner(settings, find_device(device))
        stack.callback(learner.env.close)
        if parent is not None:
            learner.start_from(parent)
        learner.reset()
        folder = folder or folders.new_folder(game)  # only now, so that a mistake leaves no folder behind
        stack.enter_context(folders.locked(folder))
        if not resume:
            folders.check_unused(folder)
        return Loop(learner, folder, resume).run(on_progress or (lambda run: None))


def _check_same(
    settings: Settings,
    named: Mapping[str, Any],
    options: Mapping[str, Any],
    hyperparameters: Mapping[str, Any],
) -> None:
    """A resumed run may be told its settings again, so that the same command works, but not new ones."""
    asked = {name: value for name, value in named.items() if value is not None}
    pairs = [(name, value, getattr(settings, name)) for name, value in asked.items()]
    if all(new == old for _, new, old in pairs):
        recipe = {name: value for name, value in settings.recipe.items() if name != "levels"}
        again = Settings.plan(
            settings.game,
            settings.algo,
            settings.seed,
            settings.budget,
            settings.options | dict(options),
            recipe | dict(hyperparameters),
        )
        pairs += [(name, again.options[name], settings.options.get(name)) for name in options]
        pairs += [(name, again.recipe[name], settings.recipe[name]) for name in hyperparameters]
    for name, new, old in pairs:
        if new != old:
            raise ValueError(
                f"that run has {name}={old!r}, and cannot be resumed with {new!r}. "
                "To change it, begin a new run with --start-from"
            )
