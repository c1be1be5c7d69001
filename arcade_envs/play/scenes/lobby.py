"""What the screens of `arcade-envs play` share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from arcade_envs.core.game import Game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import App
from arcade_envs.play.scenes.cabinet import Cabinet
from arcade_envs.play.scores import PLACES, HighScores

DIFFICULTY_NAMES = ("Classic", "Brisk", "Hard", "Fierce")
TABLE_HEIGHT = 56 + PLACES * ui.LINE


class Rival(NamedTuple):
    """Who has the second seat: an agent, a second person, or else the built-in opponent."""

    name: str
    agent: Any = None
    is_person: bool = False


COMPUTER = Rival("the computer")
FRIEND = Rival("a friend", is_person=True)


@dataclass
class Lobby:
    app: App
    cabinet: Cabinet
    scores: HighScores
    difficulty: int = 0
    seed: int | None = None
    replay_folder: Path | None = None
    guests: dict[str, list[Rival]] = field(default_factory=dict)
    """Agents that were loaded to play against, by the game's id."""
    first_rival: str | None = None

    def draw_table(
        self, stage: pygame.Surface, game: Game, area: pygame.Rect, highlight: int | None = None
    ) -> None:
        """The high scores at the chosen difficulty. With two seats, they count wins over the computer."""
        ui.panel(stage, area)
        heading = "HIGH SCORES" if game.seats == 1 else "WINS IN A ROW"
        ui.write(stage, heading, (area.centerx, area.top + 24), game.look.accent, anchor="center")
        table = self.scores.table(game, self.difficulty)
        for place in range(PLACES):
            name, score = (table[place].name, f"{table[place].score:,}") if place < len(table) else ("-", "")
            colour = ui.GOLD if place == highlight else ui.WHITE if score else ui.EDGE
            y = area.top + 56 + place * ui.LINE
            ui.write(stage, f"{place + 1} {name}", (area.left + 14, y), colour)
            ui.write(stage, score, (area.right - 14, y), colour, anchor="midright")


def level_name(difficulty: int) -> str:
    return f"Difficulty {difficulty}: {DIFFICULTY_NAMES[difficulty]}"
