"""Cards that sit over a game: a list of choices, and a name for the high scores."""

import string
import unicodedata
from collections.abc import Callable

from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.app import Scene
from arcade_envs.play.commands import COMMAND_OF_KEY, MENU_HINTS, VERTICAL, Command
from arcade_envs.play.scenes.verdict import Verdict
from arcade_envs.play.scores import NAME_LENGTH

WIDTH = 480
CHOICE_PITCH = 36
PICTURE_HEIGHT = 170
LETTERS = string.ascii_uppercase + string.digits + " .-_!"


class Card(Scene):
    def __init__(self, beneath: Scene, verdict: Verdict) -> None:
        super().__init__(beneath.app)
        self._beneath, self.verdict = beneath, verdict

    def draw_card(self, stage: pygame.Surface, room: int) -> pygame.Rect:
        """Draw the game and the verdict. Returns the area, `room` high, that is left under it."""
        heading, colour, sentences, picture, _ = self.verdict
        lines = [line for sentence in sentences for line in ui.wrapped(sentence, WIDTH - 2 * ui.MARGIN)]
        self._beneath.draw(stage)
        ui.dim(stage)
        picture_height = min(picture.get_height(), PICTURE_HEIGHT) + 14 if picture else 0
        card = pygame.Rect(0, 0, WIDTH, 104 + picture_height + len(lines) * 28 + room)
        card.center = ui.BODY.center
        ui.panel(stage, card, colour)
        scale = min(5, 2 * (WIDTH - ui.MARGIN) // ui.text_width(heading or " ")) or 1
        ui.title(stage, heading, (card.centerx, card.top + 48), colour, scale)
        y = card.top + 84
        if picture:
            ui.picture(stage, picture, pygame.Rect(card.left, y, WIDTH, picture_height - 14), None)
            y += picture_height
        for line in lines:
            ui.write(stage, line, (card.centerx, y), anchor="midtop")
            y += 28
        return pygame.Rect(card.left, y + 4, WIDTH, room)


class Dialog(Card):
    """It closes, then acts on the choice. Escape picks the choice named `escape`."""

    def __init__(
        self,
        beneath: Scene,
        verdict: Verdict,
        choices: dict[str, Callable[[], None]],
        escape: str,
        draw_aside: Callable[[pygame.Surface], None] = lambda stage: None,
    ) -> None:
        super().__init__(beneath, verdict)
        self.choices, self._escape, self._draw_aside = choices, escape, draw_aside
        self.row = 0

    def key(self, event: pygame.Event) -> None:
        if event.key == pygame.K_p and "Resume" in self.choices:
            self.command(Command.BACK)
        else:
            super().key(event)

    def command(self, command: Command) -> None:
        if command in VERTICAL:
            self.row = (self.row + VERTICAL[command]) % len(self.choices)
            self.app.speaker.play("move")
        elif command in (Command.CHOOSE, Command.BACK):
            self.app.speaker.play("choose")
            self.app.pop()
            self.choices[self._escape if command is Command.BACK else list(self.choices)[self.row]]()

    def draw(self, stage: pygame.Surface) -> None:
        area = self.draw_card(stage, len(self.choices) * CHOICE_PITCH)
        for row, label in enumerate(self.choices):
            line = pygame.Rect(area.left + 90, area.top + row * CHOICE_PITCH, WIDTH - 180, CHOICE_PITCH - 2)
            if row == self.row:
                ui.panel(stage, line, ui.GOLD, ui.mix(ui.PANEL, ui.GOLD, 0.16))
            ui.write(
                stage,
                label,
                line.move(0, 1).center,
                ui.WHITE if row == self.row else ui.GREY,
                anchor="center",
            )
        self._draw_aside(stage)
        ui.hints(stage, [*MENU_HINTS, ("ESC", self._escape.lower())])


class NameEntry(Card):
    """Typing replaces the name on offer. On a pad, up and down turn the last letter; right adds one."""

    typing = True

    def __init__(
        self,
        beneath: Scene,
        verdict: Verdict,
        news: str,
        name: str,
        claim: Callable[[str], None],
        then: Callable[[], None],
    ) -> None:
        super().__init__(beneath, verdict)
        self._news, self._offered, self._claim, self._then = news, name, claim, then
        self.name = name
        self._touched = False

    def key(self, event: pygame.Event) -> None:
        letter = unicodedata.normalize("NFKD", event.unicode).upper()[:1]  # the font has no accents
        if event.key == pygame.K_BACKSPACE:
            self.command(Command.LEFT)
        elif letter and letter in LETTERS:
            if self._touched or letter != " ":  # space and the arrows may be left over from the game
                self._change((self.name if self._touched else "") + letter)
        elif COMMAND_OF_KEY.get(event.key) in (Command.CHOOSE, Command.BACK):
            self.command(COMMAND_OF_KEY[event.key])

    def command(self, command: Command) -> None:
        if command in VERTICAL:
            turned = LETTERS.find(self.name[-1:]) - VERTICAL[command]
            self._change(self.name[:-1] + LETTERS[turned % len(LETTERS)])
        elif command in (Command.LEFT, Command.RIGHT):
            self._change(self.name[:-1] if command is Command.LEFT else f"{self.name}A")
        else:
            self.app.speaker.play("choose")
            self.app.pop()
            self._then()

    def close(self) -> None:
        self._claim(self.name.strip() or self._offered)

    def draw(self, stage: pygame.Surface) -> None:
        area = self.draw_card(stage, 136)
        ui.write(stage, self._news, (area.centerx, area.top + 14), ui.GOLD, anchor="center")
        ui.write(stage, "Type your name", (area.centerx, area.top + 48), ui.GREY, anchor="center")
        for place in range(NAME_LENGTH):
            slot = pygame.Rect(area.centerx + (place - NAME_LENGTH // 2) * 40 + 4, area.top + 118, 32, 4)
            cursor = place == len(self.name) and self.app.frame // 20 % 2
            stage.fill(ui.GOLD if cursor else ui.EDGE, slot)
            colour = ui.WHITE if self._touched else ui.GREY
            ui.write(stage, self.name[place : place + 1], slot.move(0, -2).midtop, colour, 5, "midbottom")
        ui.hints(stage, [("ENTER", "save"), ("PAD", "up and down turn a letter, right adds one")])

    def _change(self, name: str) -> None:
        self.name, self._touched = name[:NAME_LENGTH], True
        self.app.speaker.play("move")
