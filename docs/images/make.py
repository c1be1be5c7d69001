"""Make the manual's GIFs and screenshots: `python docs/images/make.py`. It needs the play extra."""

import itertools
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from arcade_agents import load
from arcade_envs import load_game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play.app import App
from arcade_envs.play.launch import agent_viewer, arcade
from arcade_envs.play.match import Match
from arcade_envs.video import clip

HERE = Path(__file__).parent
GIF_BUDGET = 3_000_000  # bytes, for all five

CLIPS = {
    "shooter": {"start": 9, "seconds": 4.5, "height": 240},
    "flappy": {"start": 8, "seconds": 5, "difficulty": 3},
    "breakout": {"start": 40, "seconds": 8, "difficulty": 3},
    "spacewar": {"start": 1, "seconds": 10, "difficulty": 3},
    "collector": {"start": 12, "seconds": 6, "difficulty": 3},
}


class Weaver:
    """Sweeps up and down, firing. Shooter's scripted player keeps to a corner, which films badly."""

    game = "shooter"

    def __init__(self) -> None:
        self._moves = itertools.cycle(["UPRIGHTFIRE"] * 8 + ["DOWNFIRE"] * 16 + ["UPLEFTFIRE"] * 8)

    def predict(self, observations: Any) -> list[int]:
        return [load_game(self.game).actions.index(next(self._moves))]


def make_gifs() -> None:
    players = {name: Weaver() if name == Weaver.game else load("scripted", name) for name in CLIPS}
    clips = {name: clip(players[name], **options) for name, options in CLIPS.items()}
    sizes = {name: len(made.data) for name, made in clips.items()}
    print(sizes, f"{sum(sizes.values()):,} bytes in all")
    if sum(sizes.values()) > GIF_BUDGET:
        raise SystemExit(f"that is over {GIF_BUDGET:,}: shorten some")
    for name, made in clips.items():
        made.save(HERE / f"{name}.gif")


def screenshot(app: App, name: str, frames: int) -> None:
    app.update(frames)
    pygame.image.save(app.draw(), HERE / name)
    app.close()


def make_screenshots() -> None:
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    with tempfile.TemporaryDirectory() as no_scores:
        menu = arcade(demo_agent=lambda game: load("scripted", game), data_folder=Path(no_scores))
        cabinet = menu.scenes[0].cabinet
        while not all(map(cabinet.demo, cabinet.games)):
            time.sleep(0.1)
        screenshot(menu, "menu.png", 1200)
    viewer = agent_viewer(
        Match(load_game("flappy"), load("scripted", "flappy"), seed=0, difficulty=2), "scripted"
    )
    viewer.scenes[0].hitboxes = True
    screenshot(viewer, "watch.png", 800)


if __name__ == "__main__":
    make_gifs()
    make_screenshots()
