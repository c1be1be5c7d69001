"""The arcade in a window that nobody sees, driven by posted events."""

import time

import platformdirs
import pytest

from arcade_envs.graphics.sdl import pygame


class Driver:
    """Does what `App.run` does, a frame at a time and without waiting."""

    def __init__(self, app):
        self.app = app
        self.frames()

    @property
    def scene(self):
        return self.app.scenes[-1]

    @property
    def screen(self):
        return type(self.scene).__name__

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, **fields))

    def down(self, *names):
        for name in names:
            text = {"space": " ", "return": "\r"}.get(name, name if len(name) == 1 else "")
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name.lower()), unicode=text)

    def up(self, *names):
        for name in names:
            self.post(pygame.KEYUP, key=pygame.key.key_code(name.lower()))

    def tap(self, *names):
        """Each key goes down and comes up again between two frames."""
        for name in names:
            self.down(name)
            self.up(name)
            self.frames()

    def frames(self, count=1):
        self.app.update(count)
        if self.app.is_open:
            self.app.window.show(self.app.draw(), fps=0)

    def start(self):
        """From a start screen into its game, which may still be compiling."""
        self.tap("return")
        while self.screen == "Start":
            time.sleep(0.02)
            self.app.update()
        self.frames()
        return self.scene

    def play_out(self):
        while self.screen == "Playing":
            assert not self.scene.waiting
            self.app.update(20)
        self.frames()

    def choose(self, label):
        self.tap(*["down"] * list(self.scene.choices).index(label), "return")


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def unseen(monkeypatch, data_folder):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    yield
    pygame.quit()


@pytest.fixture
def drive(unseen):
    apps = []

    def start(app):
        apps.append(app)
        return Driver(app)

    yield start
    for app in apps:
        app.close()
