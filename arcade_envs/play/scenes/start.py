"""A game's start screen: how to play, the difficulty, the opponent and the high scores."""

from arcade_envs.core.game import LEVELS, Game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import Scene
from arcade_envs.play.commands import HORIZONTAL, VERTICAL, Command, control_hints
from arcade_envs.play.scenes.lobby import COMPUTER, DIFFICULTY_NAMES, FRIEND, TABLE_HEIGHT, Lobby
from arcade_envs.play.scenes.playing import Playing

LEFT = pygame.Rect(ui.MARGIN + 8, 60, 580, 580)
PREVIEW = pygame.Rect(652, 68, 340, 380)
TABLE = pygame.Rect(PREVIEW.left, LEFT.bottom - TABLE_HEIGHT, PREVIEW.width, TABLE_HEIGHT)
CONTROL_PITCH = 34
CHOICE_HEIGHT = 48
LEGEND_ICON = 52


class Start(Scene):
    def __init__(self, lobby: Lobby, game: Game) -> None:
        super().__init__(lobby.app)
        self._lobby, self.game = lobby, game
        guests = lobby.guests.get(game.id, [])
        self._rivals = [COMPUTER, FRIEND, *guests] if game.seats == 2 else [COMPUTER]
        self.rival = next((rival for rival in self._rivals if rival.name == lobby.first_rival), COMPUTER)
        self._row = 0
        self._starting = False
        lobby.scores.refresh()

    @property
    def _choices(self) -> list[tuple[str, str]]:
        """The difficulty means nothing in a duel without the built-in opponent, unless it sets parameters."""
        difficulty = ("Difficulty", f"{self._lobby.difficulty}  {DIFFICULTY_NAMES[self._lobby.difficulty]}")
        if self.game.seats == 1:
            return [difficulty]
        matters = self.rival is COMPUTER or any(len(set(param.by_level)) > 1 for param in self.game.params)
        return [("Against", ui.shortened(self.rival.name, 18)), *[difficulty] * matters]

    def command(self, command: Command) -> None:
        if command is Command.BACK:
            self.app.pop()
            return
        self.app.speaker.play("choose" if command is Command.CHOOSE else "move")
        if command is Command.CHOOSE:
            self._starting = True
        elif command in VERTICAL and self.game.seats == 2:
            self._row = (self._row + VERTICAL[command]) % len(self._choices)
        elif self._choices[self._row][0] == "Difficulty":
            step = HORIZONTAL.get(command) or -VERTICAL[command]
            self._lobby.difficulty = (self._lobby.difficulty + step) % LEVELS
        else:
            place = next(index for index, rival in enumerate(self._rivals) if rival is self.rival)
            self.rival = self._rivals[(place + HORIZONTAL[command]) % len(self._rivals)]

    def tick(self) -> None:
        self._lobby.cabinet.tick(self.game)
        if self._starting and (demo := self._lobby.cabinet.demo(self.game)):
            self._starting = False
            self.app.push(Playing(self._lobby, self.game, self.rival, demo.painter))

    def draw(self, stage: pygame.Surface) -> None:
        game, accent = self.game, self.game.look.accent
        ui.title(stage, game.title.upper()[:13], LEFT.move(0, 8).topleft, accent, 7, "topleft")
        if game not in self._lobby.cabinet.games:
            ui.header(stage, "", accent, f"An older version: {game.id}")
        y = ui.paragraph(stage, game.summary, LEFT.move(0, 82), ui.WHITE)
        y = self._draw_controls(stage, y + 14)
        self._draw_legend(stage, y + 12)
        if not game.look.legend:
            ui.hints(stage, [("P", "pause"), ("M", "sound"), ("F", "full screen")], y + 36, LEFT.centerx)

        top = LEFT.bottom - 60 - game.seats * (CHOICE_HEIGHT + 8)
        for row, (label, value) in enumerate(self._choices):
            area = pygame.Rect(LEFT.left, top + row * (CHOICE_HEIGHT + 8), LEFT.width, CHOICE_HEIGHT)
            chosen = row == self._row
            ui.panel(stage, area, accent if chosen else ui.EDGE)
            middle = area.left + 350, area.centery + 1
            ui.write(stage, label, (area.left + 18, middle[1]), ui.GREY)
            ui.write(stage, value, middle, ui.WHITE if chosen else ui.GREY, 3, "center")
            for direction, side in (("LEFT", -1), ("RIGHT", 1)):
                ui.arrow(
                    stage, direction, (middle[0] + side * 190, area.centery), accent if chosen else ui.EDGE
                )
        prompt = "Starting..." if self._starting else "Press ENTER to start"
        ui.write(stage, prompt, (LEFT.centerx, LEFT.bottom - 24), ui.glow(self.app.frame), 3, "center")

        self._lobby.cabinet.draw(stage, game, PREVIEW, self.app.frame)
        if self.rival is COMPUTER:
            self._lobby.draw_table(stage, game, TABLE)
        rows = [("UP DOWN", "choose")] * (len(self._choices) > 1)
        change = ("LEFT RIGHT", "change" if game.seats == 2 else "difficulty")
        ui.hints(stage, [*rows, change, ("ENTER", "start"), ("ESC", "all games")])

    def _draw_controls(self, stage: pygame.Surface, top: int) -> int:
        players = (0, 1) if self.rival.is_person else (None,)
        columns = [control_hints(self.game, player) for player in players]
        card = pygame.Rect(LEFT.left, top, LEFT.width, (len(columns[0]) + 1) * CONTROL_PITCH + 22)
        ui.panel(stage, card)
        for column, pairs in enumerate(columns):
            left = card.left + 16 + column * card.width // 2
            heading = f"Player {column + 1}" if self.rival.is_person else "Arrows, WASD or a gamepad"
            ui.write(stage, heading, (left, top + 26), self.game.look.accent)
            indent = max(ui.keycaps(keys).get_width() for keys, _ in pairs) + 10
            for row, (keys, meaning) in enumerate(pairs, 1):
                y = top + 26 + row * CONTROL_PITCH
                stage.blit(ui.keycaps(keys), (left, y - ui.KEY_HEIGHT // 2))
                ui.write(stage, meaning, (left + indent, y + 1))
        return card.bottom

    def _draw_legend(self, stage: pygame.Surface, top: int) -> None:
        legend, demo = self.game.look.legend, self._lobby.cabinet.demo(self.game)
        if not (legend and demo):
            return
        card = pygame.Rect(LEFT.left, top, LEFT.width, LEGEND_ICON + 52)
        ui.panel(stage, card)
        pitch = (card.width - 16) // len(legend)
        for place, (sprite, caption) in enumerate(legend):
            icon = pygame.Rect(card.left + 8 + place * pitch, top + 12, pitch, LEGEND_ICON)
            ui.picture(stage, demo.painter.sprite(sprite), icon, None)
            colour = ui.RED if caption.startswith("-") else ui.WHITE
            scale = 2 if ui.text_width(caption) <= pitch else 1
            ui.write(stage, caption, (icon.centerx, icon.bottom + 20), colour, scale, "center")
