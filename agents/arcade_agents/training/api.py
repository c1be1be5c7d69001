"""`arcade_agents.train`."""

import contextlib
import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcade_agents.agents.agent_file import BEST, LATEST
from arcade_agents.agents.loading import BASELINES, built_in_name, load_saved
from arcade_envs.core.checks import require_extra
from arcade_envs.core.registry import game_name
from arcade_envs.storage.files import user_path

if TYPE_CHECKING:
    from arcade_agents.training.loop import Run
    from arcade_agents.training.settings import Settings


def require_training() -> None:
    require_extra(
        "train",
        "stable_baselines3",
        "tensorboard",
        "matplotlib",
        "filelock",
        "joblib",
        "msgspec",
        "threadpoolctl",
    )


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
    begins a new run with another agent's network. Ctrl-C and SIGTERM take effect once the run is saved.
    """
    require_training()
    from arcade_agents.training import folder as folders
    from arcade_agents.training.recipes import network_changes
    from arcade_agents.training.settings import Budget, Settings

    game = game_name(game)
    budget = Budget.given(seconds, steps)
    options, hyperparameters = dict(options or {}), dict(hyperparameters or {})
    folder = None if out is None else user_path(out)
    if folder is not None and str(folder).startswith("~"):  # as in ./~, which nothing may expand later
        folder = folder.absolute()
    parent: Any = None
    if resume:
        if start_from is not None:
            raise ValueError("give either --resume, to continue a run, or --start-from, to begin a new one")
        folder = folder or folders.newest_folder(game)
        settings = folders.read_settings(folder)
        settings.check_repeats(
            {"game": game, "algo": algo and algo.lower(), "seed": seed}, options, hyperparameters
        )
    else:
        plan = functools.partial(Settings.plan, game, algo or "ppo", 0 if seed is None else seed, budget)
        settings = plan(options, hyperparameters)
        if folder is not None:
            folders.check_unused(folder)
        if start_from is not None:
            parent = _starting_agent(start_from, game)
            settings = plan(options, network_changes(settings.recipe, parent) | hyperparameters)
            settings = _with_source(settings, start_from, parent)

    from arcade_agents.training.learner import Learner
    from arcade_agents.training.loop import Loop
    from arcade_agents.training.sb3.algorithms import find_device, torch_tuned

    where = find_device(device)
    if where.type != "cpu" and not resume:
        settings = settings.with_flag("--device", where.type)
    with contextlib.ExitStack() as stack:
        stack.enter_context(torch_tuned(settings.recipe["torch_threads"]))
        learner = stack.enter_context(contextlib.closing(Learner(settings, where)))
        learner.reset(parent)
        folder = folder or folders.new_folder(game)  # only now, so that a mistake leaves no folder behind
        stack.enter_context(folders.locked(folder))
        loop = Loop(learner, folder)
        if resume:
            loop.resume(None if (seconds, steps) == (None, None) else budget)
        else:
            folders.check_unused(folder)
        return loop.run(on_progress or (lambda run: None))


def _starting_agent(source: str | os.PathLike[str], game: str) -> Any:
    name = built_in_name(source)
    if name in BASELINES:
        raise ValueError(f"the {name} agent has no weights to start from")
    return load_saved(name or source, game)


def _with_source(settings: "Settings", source: str | os.PathLike[str], agent: Any) -> "Settings":
    """The settings, with a command that starts from the agent."""
    from arcade_agents.training.settings import as_argument

    if name := built_in_name(source):
        return settings.with_flag("--start-from", name)
    path, command = user_path(source).resolve(), agent.provenance.get("command")
    if path.is_dir():
        return settings.started_from(path, "", command)
    if path.name in (BEST, LATEST):
        return settings.started_from(path.parent, path.name, command)
    return settings.with_flag("--start-from", as_argument(Path(path.name)))
