"""Watching an agent or a replay, at any speed or a step at a time."""

from collections.abc import Iterator

import numpy as np

from arcade_envs.core.game import FPS, Game
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import App, Scene
from arcade_envs.play.commands import Command, control_hints
from arcade_envs.play.match import IDLE, Match, aftermath
from arcade_envs.play.scenes.inspector import Inspector
from arcade_envs.play.scenes.lobby import level_name
from arcade_envs.replay import Replay

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
SLOWER = (pygame.K_MINUS, pygame.K_KP_MINUS)
FASTER = (pygame.K_EQUALS, pygame.K_PLUS, pygame.K_KP_PLUS)
TRANSPORT_HINTS = (("P", "pause"), ("N", "step"), ("- +", "speed"), ("H", "hitboxes"))
LOUDEST_SPEED = 2  # any faster, and sounds would pile up into noise


class Viewer(Scene):
    """The transport controls. Subclasses supply the frames."""

    shown: np.ndarray

    def __init__(self, app: App, game: Game, painter: Painter) -> None:
        super().__init__(app)
        self.game, self._painter = game, painter
        self.paused = self.hitboxes = False
        self.speed = 1.0
        self._owed = 0.0

    def next_frame(self) -> None:
        raise NotImplementedError

    def restart(self) -> None:
        raise NotImplementedError

    def step(self) -> None:
        self.next_frame()

    @property
    def music(self) -> Game | None:
        return None if self.paused else self.game

    def key(self, event: pygame.Event) -> None:
        if event.key in (pygame.K_p, pygame.K_SPACE):
            self.paused = not self.paused
        elif event.key == pygame.K_n:
            self.paused = True
            self.step()
        elif event.key in (*SLOWER, *FASTER):
            place = SPEEDS.index(self.speed) + (1 if event.key in FASTER else -1)
            self.speed = SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]
        elif event.key == pygame.K_h:
            self.hitboxes = not self.hitboxes
        elif event.key == pygame.K_r:
            self.restart()
        elif event.key == pygame.K_ESCAPE:
            self.command(Command.BACK)

    def tick(self) -> None:
        self._owed += 0 if self.paused else self.speed
        while self._owed >= 1:
            self._owed -= 1
            self.next_frame()

    def show(self, states: np.ndarray) -> None:
        self.shown = states
        if self.speed <= LOUDEST_SPEED:
            self.app.speaker.follow(states[0])

    def draw_field(self, stage: pygame.Surface, area: pygame.Rect, who: str, note: str) -> pygame.Rect:
        accent = self.game.look.accent
        field = ui.picture(stage, self._painter.paint(self.shown, hitboxes=self.hitboxes), area, accent)
        pace = "PAUSED" if self.paused else f"x{self.speed:g}" if self.speed > 1 else f"x1/{1 / self.speed:g}"
        ui.header(stage, self.game.title, accent, who, note if pace == "x1/1" else f"{pace}  {note}")
        return field


class AgentViewer(Viewer):
    """An agent plays on and on. While a person has the controls, it shows what it would do."""

    def __init__(self, app: App, match: Match, name: str, painter: Painter) -> None:
        super().__init__(app, match.game, painter)
        assert match.pilot is not None
        self.match, self._pilot, self._name = match, match.pilot, ui.shortened(name, 20)
        self._inspector = Inspector(match.pilot, match.game)
        self.inspecting = True
        self.by_hand = False
        self._begin()

    def _begin(self) -> None:
        self.shown = self.match.states
        self._aftermath: Iterator[np.ndarray] = iter(())
        self._waiting = self.by_hand

    def restart(self) -> None:
        self.match.restart()
        self._begin()

    def key(self, event: pygame.Event) -> None:
        if event.key == pygame.K_TAB:
            self.inspecting = not self.inspecting
        elif event.key == pygame.K_t:
            self._waiting = self.by_hand = not self.by_hand
            self.paused, self.speed = False, min(self.speed, 1.0)
            self.app.input.release()
        elif not (self.by_hand and event.key == pygame.K_SPACE):
            super().key(event)

    def lose_focus(self) -> None:
        self._waiting = self.by_hand

    def step(self) -> None:
        """On to the agent's next decision, so that the inspector describes the very picture shown."""
        self._waiting = False
        self.next_frame()
        while not (self.match.over or self._waiting or self._has_just_decided()):
            self.next_frame()

    def _has_just_decided(self) -> bool:
        return self.shown[0].frame % self._pilot.options.frameskip == 0

    def next_frame(self) -> None:
        if self.match.over:
            if (states := next(self._aftermath, None)) is None:
                self.restart()
            else:
                self.shown = states
            return
        controls = self.app.input.controls_for(self.game.actions) if self.by_hand else None
        self._waiting = self._waiting and controls == IDLE
        if not self._waiting:
            self.match.advance(controls)
            self.show(self.match.states)
        if self.match.over:
            self._aftermath = aftermath(self.match.states)
            self.app.notify(f"Final score: {self.shown[0].score:,}")

    def draw(self, stage: pygame.Surface) -> None:
        area = self._inspector.draw(stage) if self.inspecting else ui.BODY
        who = "You have the controls" if self.by_hand else f"Agent: {self._name}"
        self.draw_field(stage, area, who, level_name(self.shown[0].difficulty))
        if self.by_hand:
            ui.hints(stage, [*control_hints(self.game), ("T", "hand back")])
        else:
            ui.hints(stage, [*TRANSPORT_HINTS, ("TAB", "panel"), ("T", "take over"), ("ESC", "quit")])
        if self._waiting and not self.match.over:
            ui.headline(stage, "Move when ready", self.app.frame)

    def close(self) -> None:
        self.match.close()


class ReplayViewer(Viewer):
    def __init__(self, app: App, replay: Replay, painter: Painter) -> None:
        super().__init__(app, replay.game, painter)
        self._replay = replay
        self.restart()

    def restart(self) -> None:
        self._frames = self._replay.states()
        self.shown = next(self._frames)
        self.finished = self._ending = False

    @property
    def music(self) -> Game | None:
        return None if self._ending else super().music

    def next_frame(self) -> None:
        if (states := next(self._frames, None)) is None:
            self.finished = self._ending
            self._frames, self._ending = iter(()) if self._ending else aftermath(self.shown), True
        elif self._ending:
            self.shown = states
        else:
            self.show(states)

    def draw(self, stage: pygame.Surface) -> None:
        replay, frame = self._replay, min(int(self.shown[0].frame), self._replay.frames)
        where = f"Replay {_clock(frame)} / {_clock(replay.frames)}"
        field = self.draw_field(stage, ui.BODY, where, level_name(self.shown[0].difficulty))
        stage.fill(self.game.look.accent, (0, 0, ui.STAGE.width * frame // replay.frames, 3))
        ui.hints(stage, [*TRANSPORT_HINTS, ("R", "again"), ("ESC", "close")])
        if self.finished:
            ui.prompt(stage, f"SCORE {replay.score:,}", ("R", "watch again"), field)


def _clock(frames: int) -> str:
    return "{}:{:02}".format(*divmod(frames // FPS, 60))
