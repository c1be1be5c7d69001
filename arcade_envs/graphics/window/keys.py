"""Keyboards and gamepads, read as the one stick and one button that the rules see."""

import contextlib
import itertools
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from arcade_envs.core.controller import Controls
from arcade_envs.graphics.sdl import pygame

LEFT, RIGHT, UP, DOWN, FIRE = "LEFT", "RIGHT", "UP", "DOWN", "FIRE"
DEAD_ZONE = 0.4  # of a stick's travel
FIRE_BUTTONS = range(4)
DPAD_BUTTONS = {11: UP, 12: DOWN, 13: LEFT, 14: RIGHT}  # on pads that have no hat

PLAYER_KEYS = (
    {pygame.K_a: LEFT, pygame.K_d: RIGHT, pygame.K_w: UP, pygame.K_s: DOWN, pygame.K_SPACE: FIRE},
    {
        pygame.K_LEFT: LEFT,
        pygame.K_RIGHT: RIGHT,
        pygame.K_UP: UP,
        pygame.K_DOWN: DOWN,
        pygame.K_RSHIFT: FIRE,
        pygame.K_RETURN: FIRE,
    },
)
SOLO_KEYS = {
    key: part for keys in PLAYER_KEYS for key, part in keys.items() if part != FIRE or key == pygame.K_SPACE
}


class Press(NamedTuple):
    part: str
    player: int
    solo: bool
    """Whether it counts when one person plays."""


class Input:
    """Feed it a window's events, and read `controls` once for each frame or step that is played."""

    def __init__(self) -> None:
        self._held: dict[Hashable, Press] = {}
        self._taps: dict[int | None, set[str]] = {None: set(), 0: set(), 1: set()}
        self._firing: dict[int | None, bool] = {}
        self._players: dict[int, int] = {}  # a pad's instance id -> its player
        self._pads: dict[int, pygame.joystick.JoystickType] = {}

    def feed(self, events: Iterable[pygame.Event]) -> None:
        self._open_pads()
        for event in events:
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                for player, keys in enumerate(PLAYER_KEYS):
                    if event.key in keys:
                        press = Press(keys[event.key], player, event.key in SOLO_KEYS)
                        self._set(("key", event.key), press if event.type == pygame.KEYDOWN else None)
            elif event.type == pygame.WINDOWFOCUSLOST:
                self.release()
            elif event.type == pygame.JOYDEVICEREMOVED:
                self._unplug(event.instance_id)
            else:
                self._feed_pad(event)

    def controls(self, player: int | None = None) -> Controls:
        """What is held, or was tapped since the last call. Players 0 and 1 split the keyboard and pads."""
        if player not in self._taps:
            raise ValueError(f"player must be None, 0 or 1, not {player!r}")
        taps = self._taps[player]
        parts = taps | {press.part for press in self._held.values() if player in _readers(press)}
        # Rules act on the button going down, so a fresh press waits until they have seen it go up.
        waiting = {FIRE} & taps if self._firing.get(player) else set()
        self._taps[player] = waiting
        controls = _controls(parts - waiting)
        self._firing[player] = controls.fire
        return controls

    def controls_for(self, actions: tuple[str, ...], player: int | None = None) -> Controls:
        """`controls`, as they count in a game that has these `actions`."""
        return _fitted(self.controls(player), actions)

    def release(self) -> None:
        """Forget everything held or tapped."""
        self._held.clear()
        for taps in self._taps.values():
            taps.clear()

    def _set(self, source: Hashable, press: Press | None) -> None:
        if press is None:
            self._held.pop(source, None)
        elif self._held.get(source) != press:
            self._held[source] = press
            for reader in _readers(press):
                self._taps[reader].add(press.part)

    def _feed_pad(self, event: pygame.Event) -> None:
        parts: dict[Hashable, str | None] = {}
        if event.type == pygame.JOYAXISMOTION and event.axis < 2:
            parts["stick", event.axis] = _direction(event.axis, event.value)
        elif event.type == pygame.JOYHATMOTION:
            parts = {("hat", 0): _direction(0, event.value[0]), ("hat", 1): _direction(1, -event.value[1])}
        elif event.type in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            pad = self._pads.get(event.instance_id)
            dpad = {} if pad is not None and pad.get_numhats() else DPAD_BUTTONS
            part = FIRE if event.button in FIRE_BUTTONS else dpad.get(event.button)
            parts["button", event.button] = part if event.type == pygame.JOYBUTTONDOWN else None
        for control, part in parts.items():
            press = Press(part, self._player(event.instance_id), True) if part else None
            self._set((event.instance_id, control), press)

    def _player(self, pad: int) -> int:
        """A new pad goes to the player who has fewest."""
        return self._players.setdefault(pad, min((0, 1), key=list(self._players.values()).count))

    def _open_pads(self) -> None:
        """SDL sends events only for pads that are open."""
        if not pygame.display.get_init():
            return
        with contextlib.suppress(pygame.error):  # a pad that cannot be opened leaves the keyboard working
            if not pygame.joystick.get_init():
                self._pads.clear()
                pygame.joystick.init()
            if pygame.joystick.get_count() != len(self._pads):
                pads = map(pygame.joystick.Joystick, range(pygame.joystick.get_count()))
                self._pads = {pad.get_instance_id(): pad for pad in pads}
                for pad in self._pads:
                    self._player(pad)

    def _unplug(self, pad: int) -> None:
        self._pads.pop(pad, None)
        self._players.pop(pad, None)
        self._held = {source: press for source, press in self._held.items() if source[0] != pad}  # type: ignore[index]


def _readers(press: Press) -> tuple[int | None, ...]:
    return (press.player, None) if press.solo else (press.player,)


def _direction(axis: int, value: float) -> str | None:
    return ((LEFT, RIGHT), (UP, DOWN))[axis][value > 0] if abs(value) > DEAD_ZONE else None


def _controls(parts: set[str]) -> Controls:
    return Controls(
        float((RIGHT in parts) - (LEFT in parts)), float((DOWN in parts) - (UP in parts)), FIRE in parts
    )


def _fitted(controls: Controls, actions: tuple[str, ...]) -> Controls:
    """In a game that uses only one of UP and FIRE, either key does it."""
    x, y, fire = controls
    if UP not in actions:
        fire = fire or y < 0
    elif FIRE not in actions and fire:
        y = -1.0
    return Controls(x, y, fire)


def keys_to_controls(actions: tuple[str, ...]) -> dict[tuple[int, ...], Controls]:
    """What every combination of the arrows, WASD and space asks of a game that has these `actions`."""
    keys = sorted(SOLO_KEYS)
    return {
        held: _fitted(_controls({SOLO_KEYS[key] for key in held}), actions)
        for count in range(1, len(keys) + 1)
        for held in itertools.combinations(keys, count)
    }
