"""The window's loop: a stack of scenes, played at a fixed 60 frames a second."""

import time
from collections.abc import Callable
from pathlib import Path

import platformdirs

from arcade_envs.core.game import FPS, Game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.window.keys import Input
from arcade_envs.graphics.window.window import Window
from arcade_envs.play import stage as ui
from arcade_envs.play.audio.sound import Speaker
from arcade_envs.play.commands import COMMAND_OF_KEY, PAD_EVENTS, Command, PadCommands

MAX_CATCH_UP = 6  # frames; after a longer stall the game resumes where the player last saw it
NOTICE_FRAMES = 2 * FPS


class Scene:
    """One screen. Only the top of the stack gets keys and frames."""

    typing = False
    """Whether letters are text here, and so not shortcuts."""

    def __init__(self, app: "App") -> None:
        self.app = app

    @property
    def music(self) -> Game | None:
        return None

    def key(self, event: pygame.Event) -> None:
        if event.key in COMMAND_OF_KEY:
            self.command(COMMAND_OF_KEY[event.key])

    def command(self, command: Command) -> None:
        if command is Command.BACK:
            self.app.pop()

    def lose_focus(self) -> None:
        pass

    def tick(self) -> None:
        """Play one frame."""

    def draw(self, stage: pygame.Surface) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Called once as the scene leaves the stack, also when the window is closed."""


class Pace:
    """How many frames are due, so that game time follows the clock however fast pictures are shown."""

    def __init__(self, now: float) -> None:
        self._then = now
        self._owed = 0.0

    def frames_due(self, now: float) -> int:
        self._owed = min(self._owed + (now - self._then) * FPS, MAX_CATCH_UP)
        self._then = now
        due = round(self._owed)  # rounding, unlike flooring, keeps a jittery clock at one frame a picture
        self._owed -= due
        return due


class App:
    """`say` prints a line where the user can still read it once the window has gone."""

    def __init__(
        self,
        title: str,
        *,
        muted: bool = False,
        data_folder: Path | None = None,
        say: Callable[[str], None] = print,
    ) -> None:
        self.window = Window(title, ui.STAGE.size)
        self.stage = pygame.Surface(ui.STAGE.size, 0, 32)
        self.input = Input()
        self.speaker = Speaker(muted)
        self.data_folder = data_folder or platformdirs.user_data_path("arcade-envs", appauthor=False)
        self.scenes: list[Scene] = []
        self.frame = 0
        self._say = say
        self._pads = PadCommands()
        self._notice, self._notice_ends = "", 0

    def push(self, scene: Scene) -> None:
        self.scenes.append(scene)
        self.input.release()  # the key that chose a screen is no move in it

    def pop(self, count: int = 1) -> None:
        for _ in range(count):
            self.scenes.pop().close()
        self.input.release()

    def notify(self, text: str, frames: int = NOTICE_FRAMES) -> None:
        self._notice, self._notice_ends = text, self.frame + frames

    def report(self, text: str) -> None:
        """Show something that matters, and print it too."""
        self.notify(text, 3 * NOTICE_FRAMES)
        self._say(text)

    def run(self, seconds: float | None = None) -> None:
        """Play until the last scene or the window is closed, or `seconds` have been played."""
        try:
            pace = Pace(time.perf_counter())
            while self.is_open and (seconds is None or self.frame < seconds * FPS):
                self.window.show(self.draw(), FPS)
                self.update(pace.frames_due(time.perf_counter()))
        finally:
            self.close()

    @property
    def is_open(self) -> bool:
        return bool(self.scenes) and not self.window.closed

    def update(self, frames: int = 1) -> None:
        """Take in the window's events, then play `frames` frames."""
        self.input.feed(())  # opens pads that were just plugged in
        for event in self.window.events():
            if self.scenes:
                self._dispatch(event, self.scenes[-1])
        self.speaker.set_music(self.scenes[-1].music if self.scenes else None)
        for _ in range(frames):
            if self.is_open:
                self.frame += 1
                self.scenes[-1].tick()

    def draw(self) -> pygame.Surface:
        self.stage.blit(ui.backdrop())
        self.scenes[-1].draw(self.stage)
        if self.frame < self._notice_ends:
            self._draw_notice()
        return self.stage

    def close(self) -> None:
        try:
            self.pop(len(self.scenes))
        finally:
            self.speaker.close()
            self.window.close()

    def _dispatch(self, event: pygame.Event, scene: Scene) -> None:
        self.input.feed([event])
        if event.type == pygame.WINDOWFOCUSLOST:
            scene.lose_focus()
        elif event.type in (*PAD_EVENTS, pygame.JOYDEVICEREMOVED):
            if command := self._pads.read(event):
                scene.command(command)
        elif event.type == pygame.KEYDOWN:
            self._press(event, scene)

    def _press(self, event: pygame.Event, scene: Scene) -> None:
        self._notice_ends = 0
        if event.key == pygame.K_F11 or (event.key == pygame.K_f and not scene.typing):
            self.window.toggle_fullscreen()
        elif event.key == pygame.K_m and not scene.typing:
            self.speaker.muted = not self.speaker.muted
            self.notify("Sound off" if self.speaker.muted else "Sound on")
        else:
            scene.key(event)

    def _draw_notice(self) -> None:
        lines = ui.wrapped(self._notice, ui.STAGE.width - 4 * ui.MARGIN)[:4]
        box = pygame.Rect(0, 0, ui.text_width(max(lines, key=len)) + 32, len(lines) * ui.LINE + 16)
        box.midbottom = ui.BODY.centerx, ui.BODY.bottom - 12
        ui.panel(self.stage, box, ui.GOLD)
        for row, line in enumerate(lines):
            ui.write(self.stage, line, (box.centerx, box.top + 13 + row * ui.LINE), anchor="midtop")
