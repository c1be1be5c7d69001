"""What defines a run, as kept in its settings.json."""

import dataclasses
import itertools
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arcade_agents.agents.loading import built_in_name
from arcade_agents.training.recipes import Recipe, check_effective, recipe_for
from arcade_envs import load_game
from arcade_envs.core.checks import check_float, check_int, check_names
from arcade_envs.core.game import Game
from arcade_envs.core.registry import game_name
from arcade_envs.engine.options import Options
from arcade_envs.engine.task import Task, as_text

DEFAULT_SECONDS = 60.0
_TRAIN = ["arcade-envs", "train"]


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
    """As commands name it. `task.game` is the id, which is what files hold."""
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
        settings = cls._checked(game, algo, seed, budget, options, hyperparameters, "")
        check_effective(settings.algo, settings.recipe, hyperparameters)
        words = [*_TRAIN, settings.game, *budget.arguments, "--seed", str(settings.seed)]
        words += ["--algo", settings.algo] if settings.algo != "ppo" else []
        words += _pairs("--option", {name: settings.options[name] for name in options})
        words += _pairs("--set", {name: settings.recipe[name] for name in hyperparameters})
        return dataclasses.replace(settings, command=shlex.join(words))

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Settings":
        options, recipe = dict(stored["options"]), dict(stored["recipe"])
        if "difficulty" in options:
            recipe.pop("levels")
        head = stored["game"], stored["algo"], stored["seed"], Budget(**stored["budget"])
        return cls._checked(*head, options, recipe, str(stored["command"]))

    @classmethod
    def _checked(
        cls,
        game: str,
        algo: str,
        seed: int,
        budget: Budget,
        options: Mapping[str, Any],
        hyperparameters: Mapping[str, Any],
        command: str,
    ) -> "Settings":
        rules, algo = load_game(game), str(algo).lower()
        seed = check_int("seed", seed, 0, 2**32 - 1)
        for name in ("render_mode", "opponent"):
            if options.get(name) is not None:
                raise ValueError(f"training does not take the option {name}")
        whole = {"continuous": True, **options} if algo == "sac" else dict(options)
        parsed = Options.parse(whole)
        whole = {name: getattr(parsed, name) for name in whole} | dict(Task(game, whole).options)
        _check_params(rules, whole.get("params"))
        recipe = recipe_for(rules, algo, whole, hyperparameters)
        return cls(game_name(game), algo, seed, budget, whole, recipe, command)

    @property
    def task(self) -> Task:
        """What the run's agents play unless told otherwise: whole episodes, at its lowest difficulty."""
        easiest = min(self.recipe["levels"])
        return Task(self.game, self.options | ({"difficulty": easiest} if easiest else {}))

    def to_stored(self) -> dict[str, Any]:
        return {**dataclasses.asdict(self), "game": self.task.game}

    def check_repeats(
        self, named: Mapping[str, Any], options: Mapping[str, Any], hyperparameters: Mapping[str, Any]
    ) -> None:
        """A resumed run may be told its settings again, so that the same command works, but not new ones."""
        pairs = [(name, value, getattr(self, name)) for name, value in named.items() if value is not None]
        if all(new == old for _, new, old in pairs):
            recipe = {name: value for name, value in self.recipe.items() if name != "levels"}
            head = self.game, self.algo, self.seed, self.budget
            again = self._checked(*head, {**self.options, **options}, {**recipe, **hyperparameters}, "")
            theirs, ours = Options.parse(again.options), Options.parse(self.options)
            pairs += [(name, getattr(theirs, name), getattr(ours, name)) for name in options]
            keys = [*hyperparameters, *(["levels"] if "difficulty" in options else [])]
            pairs += [(name, again.recipe[name], self.recipe[name]) for name in keys]
        for name, new, old in pairs:
            if new != old:
                raise ValueError(
                    f"that run has {name}={old!r}, and cannot be resumed with {new!r}. "
                    "To change it, begin a new run with --start-from"
                )

    def extended(self, budget: Budget, seconds: float, steps: int) -> "Settings":
        """With a new total, for a run that has come this far."""
        if budget.fraction(seconds, steps) == 1:
            raise ValueError(
                f"that run has already trained for {steps:,} steps in {seconds:,.1f} s. With --resume, "
                f"{' '.join(budget.arguments)} is the run's new total, so it must be more than that"
            )
        commands = [[*_TRAIN, self.game, "--resume", *budget.arguments]]
        if self.budget.fraction(seconds, steps) < 1:  # no flag stops a command early, so the record says it
            commands.insert(0, [":", f"stopped at step {steps}"])
        command = " && ".join([self.command, *map(shlex.join, commands)])
        return dataclasses.replace(self, budget=budget, command=command)

    def with_flag(self, flag: str, value: str) -> "Settings":
        return dataclasses.replace(self, command=f"{self.command} {shlex.join([flag, value])}")

    def started_from(self, run: Path, file: str, its_command: Any) -> "Settings":
        """With a command that first makes `run` again, and that names no other folder of this machine."""
        commands = _split(its_command)
        taken = {word for words in commands for word in words}
        names = (as_argument(Path(run.name + "-again" * times)) for times in itertools.count())
        name = next(name for name in names if name not in taken)
        for words in commands:
            words += ["--out", name] if words[:2] == _TRAIN and "--out" not in words else []
        own = self.with_flag("--start-from", f"{name}/{file}" if file else name).command
        return dataclasses.replace(self, command=" && ".join([*map(shlex.join, commands), own]))


def as_argument(path: Path) -> str:
    """A path that no command takes for a flag, a home folder or a built-in agent."""
    text = path.as_posix()
    return f"./{text}" if built_in_name(text) or text.startswith(("-", "~")) else text


def _split(commands: Any) -> list[list[str]]:
    """The words of each command. Text from a file may be anything, and only our own commands are kept."""
    try:
        parts = itertools.groupby(shlex.split(str(commands)), lambda word: word == "&&")
    except ValueError:
        return []
    split = [list(words) for joint, words in parts if not joint]
    return split if all(words[:2] == _TRAIN or words[0] == ":" for words in split) else []


def _check_params(game: Game, params: Any) -> None:
    """Mistakes that would otherwise show only in every job of a sweep."""
    if isinstance(params, Mapping):
        check_names(f"{game.title} parameter", params, [param.name for param in game.params])
        for name, value in params.items():
            if isinstance(value, list):
                raise ValueError(f"a run takes one value for params.{name}, or a range such as 0.2..0.4")


def _pairs(flag: str, values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={as_text(value)}")]
