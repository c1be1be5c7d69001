"""The games on offer, each with a demonstration that plays by itself."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from arcade_envs.core.game import FPS, Game
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.match import Match

THUMBNAIL = (104, 68)
HEAD_START = 6 * FPS  # games open on a nearly empty field


class Demo:
    def __init__(self, game: Game, agent: Any) -> None:
        self.painter = Painter(game)
        self._match = Match(game, agent, seed=0)
        self._frames = self._match.forever()
        for _ in range(HEAD_START):
            self.tick()
        whole = self.painter.paint(self._states)
        crop = pygame.Rect((0, 0), THUMBNAIL).fit(whole.get_rect())
        crop.top //= 3  # a tall field has most to show near its top
        self.thumbnail = pygame.transform.smoothscale(whole.subsurface(crop), THUMBNAIL)

    def tick(self) -> None:
        self._states = next(self._frames)
        self._match.recorder.replays.clear()

    def draw(self, stage: pygame.Surface, area: pygame.Rect, edge: ui.Colour) -> None:
        ui.picture(stage, self.painter.paint(self._states), area, edge)


class Cabinet:
    """Gets games ready one at a time in the background, since compiling one takes seconds the first time."""

    def __init__(self, games: list[Game], demo_agent: Callable[[str], Any]) -> None:
        self.games = games
        self._demo_agent = demo_agent
        self._demos: dict[Game, Future[Demo]] = {}

    def demo(self, game: Game) -> Demo | None:
        """None until the game is ready. Asking for it sets it going, unless another is on its way."""
        if game not in self._demos and all(demo.done() for demo in self._demos.values()):
            self._demos[game] = Future()
            threading.Thread(target=self._prepare, args=(game, self._demos[game])).start()
        future = self._demos.get(game)
        return future.result() if future and future.done() else None

    def tick(self, game: Game) -> None:
        if demo := self.demo(game):
            demo.tick()

    def draw(self, stage: pygame.Surface, game: Game, area: pygame.Rect, frame: int) -> None:
        if demo := self.demo(game):
            demo.draw(stage, area, game.look.accent)
            return
        ui.panel(stage, area)
        dots = "." * (frame // 20 % 4)
        ui.write(
            stage, f"Warming up{dots:3}", (area.centerx + 18, area.centery - 16), scale=3, anchor="center"
        )
        ui.write(
            stage, "Slow only the first time", (area.centerx, area.centery + 24), ui.GREY, anchor="center"
        )

    def _prepare(self, game: Game, future: Future[Demo]) -> None:
        try:
            future.set_result(Demo(game, self._demo_agent(game.id)))
        except Exception as error:  # raised again in the window's thread
            future.set_exception(error)
