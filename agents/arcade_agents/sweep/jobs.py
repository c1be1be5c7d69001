"""A sweep's jobs, and the one function that runs a job wherever it is sent."""

import dataclasses
import hashlib
import itertools
import json
import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import arcade_agents
import arcade_envs
from arcade_agents.evaluation.episodes import MAX_EPISODES
from arcade_agents.training.folder import LOCK_NAME
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.core.checks import check_int
from arcade_envs.core.game import LEVELS
from arcade_envs.engine.options import Options

MAX_JOBS = 10_000
_OPTION_NAMES = {option.name for option in dataclasses.fields(Options)}


@dataclass(frozen=True)
class Job:
    settings: Settings
    hyperparameters: dict[str, Any]
    """Those that were asked for; the settings hold the whole recipe."""
    level: int
    episodes: int
    varied: dict[str, Any]
    release: str = arcade_envs.__version__

    @property
    def name(self) -> str:
        """Ends in a digest of all that decides the result, so only the very same job counts as finished."""
        settings = dataclasses.replace(self.settings, command="")
        whole = json.dumps([dataclasses.asdict(settings), self.level, self.episodes], sort_keys=True)
        digest = hashlib.sha256(whole.encode()).hexdigest()[:10]
        return f"{settings.game}-level{self.level}-seed{settings.seed}-{digest}"


@dataclass(frozen=True)
class Outcome:
    """What a worker sends back: the run's files travel with it, so no file system is shared."""

    scores: list[float] = field(default_factory=list)
    steps: int = 0
    seconds: float = 0.0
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
        raise ValueError("a sweep takes its difficulties as levels (--levels)")
    for name, values in {"games": games, "seeds": seeds, "levels": levels, **vary}.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise ValueError(f"{name} must be a list of one or more values, not {values!r}")
    if both := vary.keys() & (options | hyperparameters):
        raise ValueError(f"{min(both)} is both fixed and varied")
    axes = (games, levels, *vary.values(), seeds)
    check_int("the number of jobs", math.prod(map(len, axes)), 1, MAX_JOBS)
    episodes = check_int("episodes", episodes, 1, MAX_EPISODES)
    jobs: dict[str, Job] = {}
    for game, level, *values, seed in itertools.product(*axes):
        varied = dict(zip(vary, values, strict=True))
        level = check_int("a level", level, 0, LEVELS - 1)
        its_options, overrides = _apply(varied, options, hyperparameters)
        its_options.setdefault("num_threads", 1)
        if "levels" not in overrides:  # otherwise it trains on those, and is only scored on this one
            its_options["difficulty"] = level
        settings = Settings.plan(game, varied.get("algo", algo), seed, budget, its_options, overrides)
        job = Job(settings, overrides, level, episodes, varied)
        jobs.setdefault(job.name, job)
    return list(jobs.values())


def _apply(
    varied: Mapping[str, Any], options: dict[str, Any], hyperparameters: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    options, hyperparameters = dict(options), dict(hyperparameters)
    for name, value in varied.items():
        group, dot, member = name.partition(".")
        settings = options if group in _OPTION_NAMES else hyperparameters
        if dot:
            fixed = settings.get(group) or {}
            if not isinstance(fixed, Mapping):
                raise ValueError(f"{group} is set both as a whole and by {name}")
            settings[group] = {**fixed, member: value}
        elif name != "algo":
            settings[name] = value
    return options, hyperparameters


def run_job(job: Job) -> Outcome:
    settings = job.settings
    try:
        if job.release != arcade_envs.__version__:
            raise ValueError(f"the worker has arcade-envs {arcade_envs.__version__}, not {job.release}")
        with tempfile.TemporaryDirectory(prefix="arcade-envs-") as folder:
            run = arcade_agents.train(
                settings.game,
                **dataclasses.asdict(settings.budget),
                seed=settings.seed,
                out=folder,
                algo=settings.algo,
                options=settings.options,
                hyperparameters=job.hyperparameters,
            )
            options: dict[str, Any] = settings.options | {"difficulty": job.level}
            scores = arcade_agents.evaluate(
                arcade_agents.load(run), settings.game, job.episodes, **options
            ).scores
            files = {
                path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != LOCK_NAME
            }
    except Exception as error:  # one job's fault must not end the others
        return Outcome(error=f"{type(error).__name__}: {error}")
    return Outcome(scores.tolist(), run.steps, run.seconds, files)
