"""The training loop: rounds of learning, with logs, checkpoints and the choice of the best agent."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from arcade_agents.agents.agent_file import BEST, LATEST, save_agent
from arcade_agents.training.curves import draw_run
from arcade_agents.training.folder import CHECKPOINT_NAME, write_settings
from arcade_agents.training.learner import Learner
from arcade_agents.training.logs import Logs
from arcade_agents.training.sb3.checkpoint import CHECKPOINT_FORMAT, encode_checkpoint, restore_checkpoint
from arcade_agents.training.selection import Candidate, choose_best
from arcade_envs.storage.files import write_atomically

MOST_LOG_ROWS = 1000
CHOOSE_EVERY_SECONDS = 600


@dataclass(frozen=True)
class Run:
    """Where a run stands. It is a path too, so `arcade_agents.load(run)` gives its best agent."""

    folder: Path
    steps: int
    seconds: float
    fraction: float
    """The share of the budget that is spent."""
    score: float
    """The mean of each training environment's latest episode; NaN until one has ended."""
    best_steps: int | None = None
    validation_score: float | None = None

    def __fspath__(self) -> str:
        return str(self.folder)


class Loop:
    def __init__(self, learner: Learner, folder: Path, resume: bool) -> None:
        self._learner, self._folder = learner, folder
        self._checkpoint = folder / CHECKPOINT_NAME
        log_sizes = [0, 0]
        if resume and self._checkpoint.exists():
            try:
                log_sizes = restore_checkpoint(learner, CHECKPOINT_FORMAT.read_bytes(self._checkpoint))
            except ValueError as error:
                raise ValueError(f"cannot resume from {self._checkpoint}: {error}") from None
        elif resume and (folder / LATEST).exists():
            raise FileNotFoundError(f"{folder} has no {CHECKPOINT_NAME}. Begin a new run with --start-from")
        elif resume and "--start-from" in learner.settings.command:
            raise FileNotFoundError(f"{folder} was stopped before its first checkpoint. Begin a new run")
        write_settings(folder, learner.settings)
        self._logs = Logs(folder, learner.settings.algo, log_sizes)

    def run(self, on_progress: Callable[[Run], None]) -> Run:
        learner = self._learner
        with _deferred_signals() as stops:
            self._save()
            if learner.fraction < 1 and all(entry.training_score < math.inf for entry in learner.shortlist):
                # Chosen at an earlier stop, it would outrank all that is learned from here if this is killed.
                (self._folder / BEST).unlink(missing_ok=True)
            on_progress(self._status())
            origin, saved, chosen = time.monotonic() - learner.seconds, learner.seconds, learner.seconds
            while learner.fraction < 1 and not stops:
                before = learner.fraction
                learner.learn_round()
                learner.seconds = time.monotonic() - origin
                learner.put_forward(before)
                if math.floor(before * MOST_LOG_ROWS) < math.floor(learner.fraction * MOST_LOG_ROWS):
                    self._log()
                if learner.seconds - saved >= learner.settings.recipe["checkpoint_seconds"]:
                    self._save()
                    saved = learner.seconds
                if learner.seconds - chosen >= CHOOSE_EVERY_SECONDS:
                    self._choose()
                    chosen = time.monotonic() - origin
                on_progress(self._status())
            self._save()
            return self._choose()

    def _status(self) -> Run:
        learner = self._learner
        return Run(self._folder, learner.steps, learner.seconds, learner.fraction, learner.recent()["score"])

    def _log(self) -> None:
        learner = self._learner
        updates = {
            name.partition("/")[2]: value for name, value in learner.model.logger.name_to_value.items()
        }
        self._logs.write({**updates, **learner.recent(), "steps": learner.steps, "seconds": learner.seconds})

    def _save(self) -> None:
        latest = self._learner.agent()  # first, because it refuses weights that have diverged
        write_atomically(self._checkpoint, encode_checkpoint(self._learner, self._logs.sizes))
        save_agent(latest, self._folder / LATEST)

    def _choose(self) -> Run:
        learner = self._learner
        earlier = [candidate.agent for candidate in learner.shortlist]
        best, score = choose_best(learner.agent(), earlier, learner.settings)
        steps = best.provenance["steps"]
        save_agent(best, self._folder / BEST)
        if learner.fraction == 1:  # if the run is extended, its winner stays in the contest
            learner.shortlist = [Candidate(best, math.inf)]
            self._save()
        draw_run(self._folder, learner.settings, learner.steps, None if score is None else (steps, score))
        return replace(self._status(), best_steps=steps, validation_score=score)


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
