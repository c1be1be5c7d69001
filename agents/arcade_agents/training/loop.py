"""The training loop: rounds of learning, with validation, logs and checkpoints."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from arcade_agents.agents.agent_file import BEST, LATEST, encode_agent, read_agent
from arcade_agents.agents.network import NetworkAgent
from arcade_agents.training.curves import CURVE_NAME, draw_run
from arcade_agents.training.folder import CHECKPOINT_NAME, newest_copy, replace_file, settle, write_settings
from arcade_agents.training.learner import Learner
from arcade_agents.training.logs import CSV_NAME, EVENTS_NAME, Logs, Row, read_rows
from arcade_agents.training.sb3.checkpoint import History, encode_checkpoint, restore_checkpoint
from arcade_agents.training.settings import Budget
from arcade_agents.training.validation import Validator
from arcade_envs.storage.formats import CHECKPOINT_FORMAT

MOST_LOG_ROWS = 1000
DRAW_EVERY_SECONDS = 120


@dataclass(frozen=True)
class Run:
    """Where a run stands. It is a path too, so `arcade_agents.load(run)` gives its best agent."""

    folder: Path
    steps: int
    seconds: float
    fraction: float
    """The share of the budget that is spent."""
    score: float
    """The policy's mean score at the latest validation point; NaN until there is one."""
    best_steps: int | None = None
    validation_score: float | None = None
    """The best agent's."""
    training_score: float = math.nan
    """The mean of each training game's latest episode, which may have begun long ago."""

    def __fspath__(self) -> str:
        return str(self.folder)


class Loop:
    def __init__(self, learner: Learner, folder: Path) -> None:
        self._learner, self._folder = learner, folder
        self._validator = Validator(learner.settings, learner.agent())
        self._logs = Logs(folder, learner.settings.algo, [])
        self._best_on_disk = -1  # its steps

    def resume(self, budget: Budget | None) -> None:
        """Go back to the last checkpoint. Nothing is written yet, so a refusal loses nothing."""
        learner, folder = self._learner, self._folder
        checkpoint = newest_copy(folder / CHECKPOINT_NAME)
        if checkpoint.exists():
            try:
                history = restore_checkpoint(learner, CHECKPOINT_FORMAT.read_bytes(checkpoint))
            except ValueError as error:
                raise ValueError(f"cannot resume from {checkpoint}: {error}") from None
            best = self._stored_best()
            self._best_on_disk = best.provenance.get("steps", -1) if best else -1
            if history:
                self._logs.rows, self._validator.standing, self._validator.best = history
            else:
                self._logs.rows = self._released_rows()
                if best:
                    self._validator.defend(best)
        elif (folder / LATEST).exists() or (folder / BEST).exists():
            raise FileNotFoundError(f"{folder} has no {CHECKPOINT_NAME}. Begin a new run with --start-from")
        elif "--start-from" in learner.settings.command:
            raise FileNotFoundError(f"{folder} was stopped before its first checkpoint. Begin a new run")
        if budget not in (None, learner.settings.budget):
            learner.settings = learner.settings.extended(budget, learner.seconds, learner.steps)

    def run(self, on_progress: Callable[[Run], None]) -> Run:
        learner, validator = self._learner, self._validator
        with _deferred_signals() as stops:
            write_settings(self._folder, learner.settings)
            self._save()
            on_progress(self._status())
            origin, saved, drawn = time.monotonic() - learner.seconds, learner.seconds, learner.seconds
            while learner.fraction < 1 and not stops:
                before = learner.fraction
                learner.learn_round()
                learner.seconds = time.monotonic() - origin
                if validator.is_due(learner.settings.budget, learner.seconds, learner.steps):
                    self._log(self._validate())
                elif math.floor(before * MOST_LOG_ROWS) < math.floor(learner.fraction * MOST_LOG_ROWS):
                    self._log(math.nan)
                if learner.seconds - saved >= learner.settings.recipe["checkpoint_seconds"]:
                    self._save()
                    saved = learner.seconds
                if learner.seconds - drawn >= DRAW_EVERY_SECONDS:
                    self._draw()
                    drawn = learner.seconds
                on_progress(self._status())
            self._finish()
            return self._status()

    def _finish(self) -> None:
        learner = self._learner
        if learner.fraction == 1:
            self._best_on_disk = -1  # an earlier stop may have left another agent there
        self._save()
        if learner.settings.recipe["validation_episodes"] and self._validator.standing.steps < learner.steps:
            self._validate()
            if learner.settings.budget.steps:  # its checkpoint must lead to the end of an unbroken run
                self._save_best()
            else:
                self._save()
        self._draw()
        settle(
            self._folder / name for name in (CHECKPOINT_NAME, LATEST, BEST, CSV_NAME, EVENTS_NAME, CURVE_NAME)
        )

    def _validate(self) -> float:
        learner, agent = self._learner, self._learner.agent()
        act = None if agent.obs_type == "state" else learner.act
        return self._validator.validate(agent, learner.settings.budget, learner.seconds, learner.steps, act)

    def _best(self) -> tuple[int, float] | None:
        best = self._validator.best
        return (best.provenance["steps"], self._validator.standing.best_score) if best else None

    def _status(self) -> Run:
        learner = self._learner
        where = self._folder, learner.steps, learner.seconds, learner.fraction
        best: tuple[int, float | None] = self._best() or (learner.steps, None)
        return Run(*where, self._validator.standing.score, *best, learner.recent()["training_score"])

    def _log(self, score: float) -> None:
        learner = self._learner
        updates = {
            name.partition("/")[2]: value for name, value in learner.model.logger.name_to_value.items()
        }
        self._logs.add(
            updates | learner.recent() | {"steps": learner.steps, "seconds": learner.seconds, "score": score}
        )

    def _save(self) -> None:
        latest = self._learner.agent()  # first, because it refuses weights that have diverged
        history = History(self._logs.rows, self._validator.standing, self._validator.best)
        replace_file(self._folder / CHECKPOINT_NAME, encode_checkpoint(self._learner, history))
        self._save_best()
        replace_file(self._folder / LATEST, encode_agent(latest))
        self._logs.catch_up()

    def _save_best(self) -> None:
        """Until one is validated, the latest agent is the best."""
        best = self._validator.best or self._learner.agent()
        if best.provenance["steps"] > self._best_on_disk and replace_file(
            self._folder / BEST, encode_agent(best)
        ):
            self._best_on_disk = best.provenance["steps"]

    def _draw(self) -> None:
        replace_file(
            self._folder / CURVE_NAME, draw_run(self._learner.settings, self._logs.rows, self._best())
        )

    def _stored_best(self) -> NetworkAgent | None:
        try:
            return read_agent(self._folder / BEST)
        except (OSError, ValueError):  # it is written anew
            return None

    def _released_rows(self) -> list[Row]:
        """What release 0.1.0 logged as the score was that of the training episodes."""
        rows = read_rows(self._folder) if (self._folder / CSV_NAME).exists() else []
        renamed = ({"training_score" if name == "score" else name: row[name] for name in row} for row in rows)
        return [row for row in renamed if row["steps"] <= self._learner.steps]


@contextlib.contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Holds back the first Ctrl-C or SIGTERM until the block ends. A second one acts at once."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.getsignal(number) for number in numbers}
    handlers = {
        number: handler for number, handler in handlers.items() if handler not in (None, signal.SIG_IGN)
    }

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def hold(number: int, frame: object) -> None:
        caught.append(number)
        restore()

    for number in handlers:
        signal.signal(number, hold)
    try:
        yield caught
    finally:
        restore()
    if caught:
        signal.raise_signal(caught[0])
