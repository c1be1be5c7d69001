"""Keys and pads as the few commands that menus need, and the words for a game's controls."""

from enum import Enum, auto

from arcade_envs.core.game import Game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.window.keys import Input
from arcade_envs.play.match import IDLE
from arcade_envs.play.stage import Hint


class Command(Enum):
    UP = auto()
    DOWN = auto()
    LEFT = auto()
    RIGHT = auto()
    CHOOSE = auto()
    BACK = auto()


KEYS = {
    Command.UP: (pygame.K_UP, pygame.K_w),
    Command.DOWN: (pygame.K_DOWN, pygame.K_s),
    Command.LEFT: (pygame.K_LEFT, pygame.K_a),
    Command.RIGHT: (pygame.K_RIGHT, pygame.K_d),
    Command.CHOOSE: (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE),
    Command.BACK: (pygame.K_ESCAPE,),
}
COMMAND_OF_KEY = {key: command for command, keys in KEYS.items() for key in keys}
VERTICAL = {Command.UP: -1, Command.DOWN: 1}
HORIZONTAL = {Command.LEFT: -1, Command.RIGHT: 1}
PAD_EVENTS = (pygame.JOYAXISMOTION, pygame.JOYHATMOTION, pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP)
PAD_BACK_BUTTONS = (6, 7)  # Back and Start on an Xbox pad; Options on a PlayStation one

KEY_NAMES = {
    None: {"FIRE": "SPACE"},
    0: {"UP": "W", "LEFT": "A", "DOWN": "S", "RIGHT": "D", "FIRE": "SPACE"},
    1: {"FIRE": "ENTER"},
}
MENU_HINTS = (("UP DOWN", "choose"), ("ENTER", "select"))


class PadCommands:
    """A pad gives a command each time that its stick leaves the middle or a button goes down."""

    def __init__(self) -> None:
        self._input = Input()
        self._before = IDLE

    def read(self, event: pygame.Event) -> Command | None:
        if event.type == pygame.JOYBUTTONDOWN and event.button in PAD_BACK_BUTTONS:
            return Command.BACK
        self._input.feed([event])
        before, now = self._before, self._input.controls()
        self._before = now
        if now.fire and not before.fire:
            return Command.CHOOSE
        if now.y and now.y != before.y:
            return Command.UP if now.y < 0 else Command.DOWN
        if now.x and now.x != before.x:
            return Command.LEFT if now.x < 0 else Command.RIGHT
        return None


def control_hints(game: Game, player: int | None = None) -> list[Hint]:
    """The game's controls as keys, for one person or for player 0 or 1 of two."""
    names = KEY_NAMES[player]
    return [
        (" ".join(names.get(part, part) for part in parts.split()), does) for parts, does in game.how_to_play
    ]
