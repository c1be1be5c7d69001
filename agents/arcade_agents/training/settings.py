"""What defines a run, as kept in its settings.json."""

import dataclasses
import json
import platform
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arcade_agents.training.recipes import Recipe, recipe_for
from arcade_envs import load_game
from arcade_envs.core.checks import check_float, check_int, check_names
from arcade_envs.core.game import Game
from arcade_envs.core.registry import game_id, game_name
from arcade_envs.engine.options import Options
from arcade_envs.engine.task import as_text

DEFAULT_SECONDS = 60.0
_PACKAGES = ("arcade-envs", "stable-baselines3", "torch", "gymnasium", "numpy", "numba")


@dataclass(frozen=True)
class Budget:
    """A run's whole length, in seconds or in steps."""

    seconds: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.steps is None):
            raise ValueError("give either seconds or steps, not both")
        if self.steps is None:
            object.__setattr__(self, "seconds", check_float("seconds", self.seconds, 0.001, 1e8))
        else:
            object.__setattr__(self, "steps", check_int("steps", self.steps, 1, 2**50))

    @classmethod
    def given(cls, seconds: float | None, steps: int | None) -> "Budget":
        return cls(DEFAULT_SECONDS if seconds is None and steps is None else seconds, steps)

    def fraction(self, seconds: float, steps: int) -> float:
        return min(1.0, seconds / self.seconds if self.seconds else steps / (self.steps or 1))

    @property
    def arguments(self) -> list[str]:
        return ["--steps", str(self.steps)] if self.steps else ["--seconds", f"{self.seconds:.10g}"]


@dataclass(frozen=True)
class Settings:
    game: str
    algo: str
    seed: int
    budget: Budget
    options: dict[str, Any]
    recipe: Recipe
    command: str
    """The command, or commands joined by `&&`, that would make this run again."""

    @classmethod
    def plan(
        cls,
        game: str,
        algo: str,
        seed: int,
        budget: Budget,
        options: Mapping[str, Any],
        hyperparameters: Mapping[str, Any],
    ) -> "Settings":
        rules, algo = load_game(game), str(algo).lower()
        seed = check_int("seed", seed, 0, 2**32 - 1)
        for name in ("render_mode", "opponent"):
            if options.get(name) is not None:
                raise ValueError(f"training does not take the option {name}")
        whole = {"continuous": True, **options} if algo == "sac" else dict(options)
        Options.parse(whole)
        whole = json.loads(json.dumps(whole, default=_plain_number))
        _check_params(rules, whole.get("params"))
        recipe = recipe_for(rules, algo, whole, hyperparameters)
        words = ["arcade-envs", "train", game_name(game), *budget.arguments, "--seed", str(seed)]
        words += ["--algo", algo] if algo != "ppo" else []
        words += _pairs("--option", {name: whole[name] for name in options})
        words += _pairs("--set", {name: recipe[name] for name in hyperparameters})
        return cls(game_name(game), algo, seed, budget, whole, recipe, shlex.join(words))

    def extended(self, budget: Budget) -> "Settings":
        again = shlex.join(["arcade-envs", "train", self.game, "--resume", *budget.arguments])
        return dataclasses.replace(self, budget=budget, command=f"{self.command} && {again}")

    def started_from(self, source: Path, its_command: Any) -> "Settings":
        """With a command that trains the starting agent too, and names no folder of this machine."""
        name = shlex.quote(source.name)
        out = f" --out {name}" if source.is_dir() else ""
        before = f"{its_command}{out} && " if isinstance(its_command, str) else ""
        return dataclasses.replace(self, command=f"{before}{self.command} --start-from {name}")

    def to_stored(self) -> dict[str, Any]:
        versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
        return {**dataclasses.asdict(self), "game": game_id(self.game), "versions": versions}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Settings":
        options, recipe = dict(stored["options"]), dict(stored["recipe"])
        if "difficulty" in options:
            recipe.pop("levels")
        budget = Budget(**stored["budget"])
        settings = cls.plan(stored["game"], stored["algo"], stored["seed"], budget, options, recipe)
        return dataclasses.replace(settings, command=str(stored["command"]))


def _check_params(game: Game, params: Any) -> None:
    """Mistakes that would otherwise show only in every job of a sweep, or once training is over."""
    if isinstance(params, Mapping):
        check_names(f"{game.title} parameter", params, [param.name for param in game.params])
        for name, value in params.items():
            if isinstance(value, list):
                raise ValueError(
                    f"a run takes one value for params.{name}, since validation plays with it too"
                )


def _plain_number(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(f"a run cannot record the option value {value!r}")
    return value.tolist()


def _pairs(flag: str, values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={as_text(value)}")]
