"""Playing the arcade's sounds, or staying silent where there is no audio device."""

import numpy as np

from arcade_envs.core.events import Event
from arcade_envs.core.game import Game, State
from arcade_envs.core.sounds import RATE, Tune
from arcade_envs.graphics.sdl import pygame, quiet_drivers
from arcade_envs.play.audio import synth
from arcade_envs.play.match import events_now

EFFECT_CHANNELS = 6


class Speaker:
    def __init__(self, muted: bool = False) -> None:
        self.muted = muted
        self._game: Game | None = None
        self._tune: Tune | None = None
        self._effects: dict[Event | str, pygame.mixer.Sound] = {}
        self._music: pygame.mixer.Channel | None = None
        try:
            with quiet_drivers():
                pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
        except (pygame.error, NotImplementedError):  # no device, or a pygame built without sound
            return
        pygame.mixer.set_num_channels(EFFECT_CHANNELS + 1)
        pygame.mixer.set_reserved(1)
        self._music = pygame.mixer.Channel(0)
        self._effects = _sounds(synth.effects())

    def play(self, name: Event | str) -> None:
        if not self.muted and name in self._effects:
            self._effects[name].play()

    def follow(self, state: State) -> None:
        """Sound what happened on the frame just played."""
        for kind in events_now(state):
            self.play(kind)

    def set_music(self, game: Game | None) -> None:
        """Loop a game's music, if it has any. None stops it. Its own sounds stay until the next game."""
        if self._music is None:
            return
        if game and game is not self._game:
            self._game, self._effects = game, _sounds(synth.effects() | synth.own_effects(game.look))
        tune = game.look.music if game and not self.muted else None
        if tune != self._tune:
            if tune:
                self._music.play(_sound(synth.music(tune)), loops=-1)
            else:
                self._music.fadeout(150)
        self._tune = tune

    def close(self) -> None:
        if self._music is not None:
            self._effects, self._music = {}, None
            pygame.mixer.quit()


def _sounds(effects: dict[Event | str, np.ndarray]) -> dict[Event | str, "pygame.mixer.Sound"]:
    return {name: _sound(samples) for name, samples in effects.items()}


def _sound(samples: np.ndarray) -> "pygame.mixer.Sound":
    *_, channels = pygame.mixer.get_init() or (1,)  # other code may have started the mixer in stereo
    return pygame.mixer.Sound(buffer=np.repeat(samples * (2**15 - 1), channels).astype(np.int16).tobytes())
