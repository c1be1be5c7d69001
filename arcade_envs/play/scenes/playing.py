"""People playing: one game after another, until they leave."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from arcade_envs.core.game import FPS, Game
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import Scene
from arcade_envs.play.commands import Command, control_hints
from arcade_envs.play.match import IDLE, Match, aftermath
from arcade_envs.play.scenes.dialogs import Dialog, NameEntry
from arcade_envs.play.scenes.lobby import COMPUTER, TABLE_HEIGHT, Lobby, Rival, level_name
from arcade_envs.play.scenes.verdict import Verdict, verdict_on
from arcade_envs.play.scenes.watching import ReplayViewer
from arcade_envs.replay.recorder import save_numbered

TABLE = pygame.Rect(774, ui.BODY.centery - TABLE_HEIGHT // 2, 244, TABLE_HEIGHT)
RECORD_FRAMES = 3 * FPS


class Playing(Scene):
    """A game waits for the first key, at its start and after a pause, so that nobody is caught out."""

    def __init__(self, lobby: Lobby, game: Game, rival: Rival, painter: Painter) -> None:
        super().__init__(lobby.app)
        self._lobby, self.game, self._rival, self._painter = lobby, game, rival, painter
        self._players = (0, 1) if rival.is_person else (None,)
        self.match = Match(
            game, None, rival.agent, seed=lobby.seed, folder=lobby.replay_folder, difficulty=lobby.difficulty
        )
        self.results: Counter[int] = Counter()
        """With two seats, how often the first won (1), drew (0) and lost (-1)."""
        self.unclaimed = 0
        """What would go into the high scores: the score, or with two seats the run of wins."""
        self._begin()

    def _begin(self) -> None:
        self.waiting = True
        self._shown = self.match.states
        self._aftermath: Iterator[np.ndarray] = iter(())
        self._best = self._lobby.scores.best(self.game, self._lobby.difficulty)
        self._record_at: int | None = None
        self._claimed_place: int | None = None

    @property
    def music(self) -> Game | None:
        return None if self.match.over else self.game

    def key(self, event: pygame.Event) -> None:
        if event.key in (pygame.K_p, pygame.K_ESCAPE):
            self._pause()

    def command(self, command: Command) -> None:
        if command is Command.BACK:
            self._pause()

    def lose_focus(self) -> None:
        if not self.waiting:
            self._pause()

    def tick(self) -> None:
        if self.match.over:
            if (states := next(self._aftermath, None)) is None:
                self._show_result()
            else:
                self._shown = states
            return
        controls = [self.app.input.controls_for(self.game.actions, player) for player in self._players]
        self.waiting = self.waiting and all(held == IDLE for held in controls)
        if self.waiting:
            return
        self.match.advance(*controls)
        state = self.match.states[0]
        self.app.speaker.follow(state)
        if self.game.seats == 1:
            self.unclaimed = int(state.score)
        elif self.match.over:
            self.results[int(np.sign(state.score))] += 1
            self.unclaimed += int(state.score > 0 and self._rival is COMPUTER)
        if 0 < self._best < self.unclaimed and self._record_at is None:
            self._record_at = self.app.frame
        if self.match.over:
            self._aftermath = aftermath(self.match.states)

    def draw(self, stage: pygame.Surface) -> None:
        game, lobby = self.game, self._lobby
        field = ui.picture(stage, self._painter.paint(self._shown), ui.BODY, game.look.accent)
        against = (
            level_name(lobby.difficulty)
            if self._rival is COMPUTER
            else f"Against {ui.shortened(self._rival.name, 20)}"
        )
        ui.header(stage, game.title, game.look.accent, against, self._standing())
        if self.app.scenes[-1] is not self:
            return
        if field.right < TABLE.left:
            self._draw_table(stage)
        if self._rival.is_person:
            for player, x in enumerate((field.left // 2, (field.right + ui.STAGE.right) // 2)):
                ui.write(stage, f"Player {player + 1}", (x, field.top + 24), game.look.accent, 3, "center")
                for row, hint in enumerate(control_hints(game, player)):
                    ui.hints(stage, [hint], field.top + 70 + 36 * row, x)
        own = [] if self._rival.is_person else control_hints(game)
        ui.hints(stage, [*own, ("P", "pause"), ("M", "sound")])
        if self.waiting and self._shown[0].frame:
            ui.headline(stage, "Move when ready", self.app.frame)
        elif self.waiting:
            ui.prompt(stage, "GET READY", (own[0][0], "to start") if own else ("", "Move to start"), field)
        elif self._record_at is not None and self.app.frame < self._record_at + RECORD_FRAMES:
            ui.headline(stage, "NEW HIGH SCORE!", self.app.frame)

    def close(self) -> None:
        """A score that nobody put a name to, as when the window is closed, goes under the last name used."""
        if self._place() is not None:
            self._claim(self._lobby.scores.last_name)
        self.match.close()

    def _draw_table(self, stage: pygame.Surface) -> None:
        if self._rival is COMPUTER:
            self._lobby.draw_table(stage, self.game, TABLE, self._claimed_place)

    def _standing(self) -> str:
        if self.game.seats == 1:
            return f"Best {max(self._lobby.scores.best(self.game, self._lobby.difficulty), self.unclaimed):,}"
        won, lost = self.results[1], self.results[-1]
        return f"P1 {won} - {lost} P2" if self._rival.is_person else f"Won {won}  Lost {lost}"

    def _pause(self) -> None:
        if not self.match.over:
            self.waiting = True
            choices = {"Resume": lambda: None, "Restart": lambda: self._settle(self._again), **self._exits()}
            self.app.push(Dialog(self, Verdict("PAUSED", ui.WHITE), choices, "Resume"))

    def _exits(self) -> dict[str, Callable[[], None]]:
        change = "Change difficulty" if self.game.seats == 1 else "Change opponent"
        return {
            change: lambda: self._settle(self.app.pop),
            "All games": lambda: self._settle(lambda: self.app.pop(2)),
        }

    def _show_result(self) -> None:
        state = self.match.states[0]
        verdict = verdict_on(self.game, state, self._rival, self._painter)
        run_goes_on = self.game.seats == 2 and state.score >= 0
        if run_goes_on and self.unclaimed > 1:
            verdict = verdict._replace(lines=(*verdict.lines, f"{self.unclaimed} wins in a row"))
        self.app.speaker.play("win" if verdict.happy or self.unclaimed > self._best else "lose")

        def offer_choices() -> None:
            choices = {
                "Play again": self._again,
                "Watch the replay": lambda: then_again(self._watch_replay),
                "Save the replay": lambda: then_again(self._save_replay),
                **self._exits(),
            }
            self.app.push(Dialog(self, verdict, choices, "All games", self._draw_table))

        def then_again(action: Callable[[], None]) -> None:
            offer_choices()
            action()

        if run_goes_on:
            offer_choices()
        else:
            self._settle(offer_choices, verdict)

    def _again(self) -> None:
        self.match.restart()
        self._begin()

    def _watch_replay(self) -> None:
        self.app.push(ReplayViewer(self.app, self.match.recorder.replays[-1], self._painter))

    def _save_replay(self) -> None:
        recorder = self.match.recorder
        try:
            path = (
                recorder.paths[-1]
                if recorder.paths
                else save_numbered(recorder.replays[-1], self.app.data_folder / "replays")
            )
            self.app.report(f"Saved the replay as {path}")
        except OSError as error:
            self.app.report(f"The replay was not saved: {error}")

    def _place(self) -> int | None:
        return self._lobby.scores.place_for(self.game, self._lobby.difficulty, self.unclaimed)

    def _claim(self, name: str) -> None:
        self._claimed_place = self._place()
        score, self.unclaimed = self.unclaimed, 0
        self._lobby.scores.add(self.game, self._lobby.difficulty, name, score)

    def _settle(self, then: Callable[[], None], verdict: Verdict | None = None) -> None:
        """End the score or the run of wins, asking for a name if it is a high one."""
        scores = self._lobby.scores
        scores.refresh()
        place = self._place()
        if place is None:
            self.unclaimed = 0
            then()
            return
        feat = f"{self.unclaimed:,}" if self.game.seats == 1 else f"{self.unclaimed} in a row"
        news = f"New high score: {feat}!" if place == 0 else f"{feat} takes place {place + 1}!"
        verdict = verdict or Verdict("WELL PLAYED", ui.GOLD)
        self.app.push(NameEntry(self, verdict, news, scores.last_name, self._claim, then))
