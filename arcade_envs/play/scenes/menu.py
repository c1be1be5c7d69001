"""The list of games, and the credits."""

from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import Scene
from arcade_envs.play.commands import HORIZONTAL, VERTICAL, Command
from arcade_envs.play.scenes.cabinet import THUMBNAIL
from arcade_envs.play.scenes.lobby import Lobby
from arcade_envs.play.scenes.start import Start

ROWS = 5
ROW = pygame.Rect(ui.MARGIN, 128, 372, 84)
PITCH = ROW.height + 8
CREDITS_ROW = pygame.Rect(ROW.left, ROW.top + ROWS * PITCH, ROW.width, 44)
PREVIEW = pygame.Rect(428, 36, 572, 528)

CREDITS_CARD = pygame.Rect(ui.MARGIN, 180, ui.STAGE.width - 2 * ui.MARGIN, 0)
CREDIT_LEFT, CREDIT_PITCH, CREDIT_LINES = 200, 34, 9


class Menu(Scene):
    """The row after the last game is the credits."""

    def __init__(self, lobby: Lobby, row: int = 0) -> None:
        super().__init__(lobby.app)
        self._lobby, self.cabinet, self._games = lobby, lobby.cabinet, lobby.cabinet.games
        self.row = row

    @property
    def _shown(self) -> int:
        return min(self.row, len(self._games) - 1)

    def command(self, command: Command) -> None:
        if move := VERTICAL.get(command) or HORIZONTAL.get(command):
            self.row = (self.row + move) % (len(self._games) + 1)
            self.app.speaker.play("move")
        elif command is Command.CHOOSE:
            self.app.speaker.play("choose")
            is_game = self.row < len(self._games)
            self.app.push(Start(self._lobby, self._games[self.row]) if is_game else Credits(self._lobby))
        else:
            super().command(command)

    def tick(self) -> None:
        self.cabinet.tick(self._games[self._shown])

    def draw(self, stage: pygame.Surface) -> None:
        stage.blit(ui.backdrop(), ui.HEADER, ui.HEADER.move(0, ui.HEADER.height))
        game = self._games[self._shown]
        self.cabinet.draw(stage, game, PREVIEW, self.app.frame)
        caption = pygame.Rect(PREVIEW.left, PREVIEW.bottom + 24, PREVIEW.width, 0)
        ui.paragraph(stage, game.summary, caption, ui.WHITE, "midtop")

        for place, letter in enumerate("ARCADE"):
            colour = self._games[place % len(self._games)].look.accent
            ui.title(stage, letter, (ROW.centerx + (2 * place - 5) * 30, 74), colour, 9)
        first = min(max(0, self._shown - ROWS // 2), max(0, len(self._games) - ROWS))
        for index in range(first, min(first + ROWS, len(self._games))):
            self._draw_row(stage, index, ROW.move(0, (index - first) * PITCH))
        for direction, more, y in (
            ("UP", first > 0, ROW.top),
            ("DOWN", first + ROWS < len(self._games), CREDITS_ROW.top - 16),
        ):
            if more:
                ui.arrow(stage, direction, (ROW.right + 14, y + 4), ui.WHITE)
        on_credits = self.row == len(self._games)
        ui.panel(stage, CREDITS_ROW, ui.WHITE if on_credits else ui.EDGE)
        ui.write(stage, "Credits", CREDITS_ROW.center, ui.WHITE if on_credits else ui.GREY, anchor="center")
        keys = [
            ("UP DOWN", "choose"),
            ("ENTER", "play"),
            ("M", "sound"),
            ("F", "full screen"),
            ("ESC", "quit"),
        ]
        ui.hints(stage, keys)

    def _draw_row(self, stage: pygame.Surface, index: int, area: pygame.Rect) -> None:
        game, chosen = self._games[index], index == self.row
        accent = game.look.accent
        ui.panel(stage, area, *((accent, ui.mix(ui.PANEL, accent, 0.16)) if chosen else ()))
        thumbnail = pygame.Rect((area.left + 8, area.top + 8), THUMBNAIL)
        if demo := self.cabinet.demo(game):
            stage.blit(demo.thumbnail, thumbnail)
        else:
            stage.fill(ui.NIGHT, thumbnail)
        left = thumbnail.right + 16
        ui.write(stage, game.title.upper()[:13], (left, area.top + 30), accent if chosen else ui.WHITE, 3)
        best = self._lobby.scores.best(game, self._lobby.difficulty)
        note = "1 or 2 players" if game.seats == 2 else f"Best {best:,}" if best else "1 player"
        ui.write(stage, note, (left, area.top + 60), ui.GREY)


class Credits(Scene):
    """Each game's own credit. Up and down scroll a long list."""

    def __init__(self, lobby: Lobby) -> None:
        super().__init__(lobby.app)
        self.lines = [
            ("" if row else game.title[:13], line)
            for game in lobby.cabinet.games
            for row, line in enumerate(ui.wrapped(game.look.credit, CREDITS_CARD.width - CREDIT_LEFT - 16))
        ]
        self.first = 0

    def command(self, command: Command) -> None:
        if command in VERTICAL:
            self.first = max(min(self.first + VERTICAL[command], len(self.lines) - CREDIT_LINES), 0)
        elif command in (Command.CHOOSE, Command.BACK):
            self.app.pop()

    def draw(self, stage: pygame.Surface) -> None:
        ui.title(stage, "CREDITS", (ui.STAGE.centerx, 110), ui.GOLD, 7)
        shown, card = self.lines[self.first :][:CREDIT_LINES], CREDITS_CARD.copy()
        card.height = (len(shown) + 1) * CREDIT_PITCH
        ui.panel(stage, card)
        for row, (title, line) in enumerate(shown, 1):
            ui.write(stage, title, (card.left + 24, card.top + row * CREDIT_PITCH), ui.GOLD)
            ui.write(stage, line, (card.left + CREDIT_LEFT, card.top + row * CREDIT_PITCH))
        words = (
            "The code, art, lettering and sound of arcade-envs were all made for it, under the MIT licence. "
            "It runs on Gymnasium, NumPy, Numba and pygame-ce."
        )
        ui.paragraph(stage, words, card.inflate(-240, 0).move(0, card.height + 32), anchor="midtop")
        ui.hints(stage, [*[("UP DOWN", "scroll")] * (len(self.lines) > CREDIT_LINES), ("ESC", "back")])
