"""A sweep's jobs, and the one function that runs a job wherever it is sent."""

import dataclasses
import functools
import hashlib
import itertools
import json
import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import parse_env_id

import arcade_agents
import arcade_envs
from arcade_agents.evaluation.episodes import MAX_EPISODES
from arcade_agents.training.folder import LOCK_NAME
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.core.checks import check_int
from arcade_envs.core.game import LEVELS
from arcade_envs.engine.options import OPTION_NAMES, Options
from arcade_envs.engine.task import Task

MAX_JOBS = 10_000


@dataclass(frozen=True)
class Job:
    settings: Settings
    hyperparameters: dict[str, Any]
    """Those that were asked for; the settings hold the whole recipe."""
    level: int
    """The difficulty that it is scored at."""
    episodes: int
    varied: dict[str, Any]
    source: str
    """A digest of the game's code."""
    release: str = arcade_envs.__version__

    @functools.cached_property
    def task(self) -> Task:
        """On its training levels. It is scored on `task.held_out()`."""
        return self.settings.task.with_options({"difficulty": self.level})

    @functools.cached_property
    def course(self) -> list[Any]:
        """All that decides the result, apart from the recipe and the seed."""
        settings = self.settings
        options, budget = Options.parse(settings.options).changed(), dataclasses.asdict(settings.budget)
        return [self.task.game, self.source, settings.algo, budget, options, self.level, self.episodes]

    @functools.cached_property
    def digest(self) -> str:
        """Jobs share it only if they differ in nothing but their seeds."""
        return _digest(json.dumps([self.course, self.settings.recipe], sort_keys=True))

    @property
    def name(self) -> str:
        return f"{self.label('difficulty')}-{self.digest}"

    def label(self, word: str) -> str:
        return f"{parse_env_id(self.task.game)[1].lower()}-{word}{self.level}-seed{self.settings.seed}"


@functools.cache  # a worker goes on playing the code that it first loaded
def _source_of(game_id: str) -> str:
    """Covers each module that defines one of the game's functions, and the others of the same package."""
    game, files = arcade_envs.load_game(game_id), set[Path]()
    for function in filter(None, (game.reset, game.tick, game.observe, game.opponent)):
        file = Path(function.__code__.co_filename)
        files.update(file.parent.glob("*.py") if function.__globals__.get("__package__") else [file])
    code = sorted(file.read_bytes().splitlines() for file in files if file.is_file())
    return _digest(repr([code, game.params, game.actions, game.max_frames]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Outcome:
    """What a worker sends back: the run's files travel with it, so no file system is shared."""

    measures: dict[str, Any] = field(default_factory=dict)
    """What goes into its result.json."""
    files: dict[str, bytes] = field(default_factory=dict)
    error: str | None = None


def plan_sweep(
    games: Sequence[str],
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seeds: Sequence[int] = (0, 1, 2),
    levels: Sequence[int] = (0,),
    vary: Mapping[str, Sequence[Any]] | None = None,
    algo: str = "ppo",
    options: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    episodes: int = 100,
) -> list[Job]:
    """A job for each combination. `vary` takes hyperparameters, options, `params.NAME` and `algo`."""
    budget = Budget.given(seconds, steps)
    vary, options, hyperparameters = dict(vary or {}), dict(options or {}), dict(hyperparameters or {})
    if "difficulty" in options | vary:
        raise ValueError("a sweep takes its difficulties from --levels (in Python, levels=)")
    for name, values in {"games": games, "seeds": seeds, "levels": levels, **vary}.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise ValueError(f"{name} must be a list of one or more values, not {values!r}")
    if both := vary.keys() & (options | hyperparameters):
        raise ValueError(f"{min(both)} is both fixed and varied")
    axes = (games, levels, *vary.values(), seeds)
    check_int("the number of jobs", math.prod(map(len, axes)), 1, MAX_JOBS)
    episodes = check_int("episodes", episodes, 1, MAX_EPISODES)
    _source_of.cache_clear()  # a notebook outlives an edit, which new workers will load
    jobs: dict[str, Job] = {}
    for game, level, *values, seed in itertools.product(*axes):
        plain = (value.tolist() if hasattr(value, "tolist") else value for value in values)  # from NumPy
        varied = dict(zip(vary, plain, strict=True))
        level = check_int("a difficulty", level, 0, LEVELS - 1)
        its_options, overrides = _apply(varied, options, hyperparameters)
        its_options.setdefault("num_threads", 1)
        if "levels" not in overrides:  # otherwise it trains on those, and is only scored on this one
            its_options["difficulty"] = level
        settings = Settings.plan(game, varied.get("algo", algo), seed, budget, its_options, overrides)
        job = Job(settings, overrides, level, episodes, varied, _source_of(settings.task.game))
        jobs.setdefault(job.name, job)
    return list(jobs.values())


def _apply(
    varied: Mapping[str, Any], options: dict[str, Any], hyperparameters: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    options, hyperparameters = dict(options), dict(hyperparameters)
    for name, value in varied.items():
        group, dot, member = name.partition(".")
        settings = options if group in OPTION_NAMES else hyperparameters
        if dot:
            fixed = settings.get(group) or {}
            if not isinstance(fixed, Mapping):
                raise ValueError(f"{group} is set both as a whole and by {name}")
            settings[group] = {**fixed, member: value}
        elif name != "algo":
            settings[name] = value
    return options, hyperparameters


def run_job(job: Job, scratch: Path | None = None) -> Outcome:
    """Trains in a temporary folder, which is made in `scratch` if that is given."""
    settings, held_out = job.settings, job.task.held_out()
    try:
        if job.release != arcade_envs.__version__:
            raise ValueError(f"the worker has arcade-envs {arcade_envs.__version__}, not {job.release}")
        if job.source != _source_of(job.task.game):
            raise ValueError(f"the worker's code of {job.task.game} is not what the sweep began with")
        with tempfile.TemporaryDirectory(prefix="arcade-envs-", dir=scratch) as folder:
            run = arcade_agents.train(
                job.task.game,
                **dataclasses.asdict(settings.budget),
                seed=settings.seed,
                out=folder,
                algo=settings.algo,
                options=settings.options,
                hyperparameters=job.hyperparameters,
            )
            scores = score(run.folder, held_out, job.episodes)
            own = None if held_out == job.task else score(run.folder, job.task, job.episodes)
            measures = {"steps": run.steps, "seconds": run.seconds, "scores": scores, "training_scores": own}
            files = {path.name: path.read_bytes() for path in run.folder.iterdir() if path.name != LOCK_NAME}
    except Exception as error:  # one job's fault must not end the others
        return Outcome(error=f"{type(error).__name__}: {error}")
    return Outcome(measures, files)


def score(run: Path, task: Task, episodes: int) -> list[float]:
    """The levels are always named, or `evaluate` would choose held-out ones itself."""
    options: dict[str, Any] = {"num_levels": 0, "start_level": 0, **task.options, "num_threads": 1}
    return arcade_agents.evaluate(arcade_agents.load(run), task.game, episodes, **options).scores.tolist()
