"""Sound effects and music, worked out from notes. Samples are floats within [-1, 1]."""

import functools

import numpy as np

from arcade_envs.core.events import Event
from arcade_envs.core.sounds import BRIGHT, REED, ROUND, Tune, hiss, melody, tone, with_peak
from arcade_envs.graphics.look import Look

EFFECT_PEAK = 0.2  # a few effects and the music must add up to less than 1
MUSIC_PEAK = 0.16


@functools.cache
def effects() -> dict[Event | str, np.ndarray]:
    """A sound for each kind of event that rules can note, and those of the arcade's own screens."""
    sounds: dict[Event | str, tuple[np.ndarray, float]] = {
        Event.SHOT: (tone(1100, 320, 0.08), 0.3),
        Event.KILL: (hiss(0.24, 3200) + 0.7 * tone(220, 70, 0.24, ROUND, 5), 0.8),
        Event.HIT: (tone(700, 660, 0.07), 0.6),
        Event.BOUNCE: (tone(330, 310, 0.07, ROUND), 0.8),
        Event.FLAP: (tone(280, 620, 0.09, ROUND) + 0.3 * hiss(0.09, 2500), 0.7),
        Event.JUMP: (tone(220, 660, 0.16), 0.5),
        Event.POINT: (melody("A5 E6 -", 0.06, ROUND, 3), 0.8),
        Event.PENALTY: (melody("D3 G#2 -", 0.11, BRIGHT), 1.0),
        Event.SERVE: (melody("G4 D5", 0.06), 0.5),
        Event.WARP: (tone(120, 1500, 0.35, BRIGHT, 1.5), 0.6),
        Event.DEATH: (hiss(0.7, 1500, 4) + tone(260, 40, 0.7, BRIGHT), 1.0),
        "move": (tone(520, 520, 0.04), 0.4),
        "choose": (melody("D5 A5", 0.05), 0.5),
        "win": (melody("F4 A4 C5 F5 . C5 F5 - -", 0.085), 0.8),
        "lose": (melody("F4 D4 A#3 A3 - -", 0.13, ROUND), 0.9),
    }
    return {name: with_peak(wave, loudness * EFFECT_PEAK) for name, (wave, loudness) in sounds.items()}


def own_effects(look: Look) -> dict[Event | str, np.ndarray]:
    """Those that a game brings, as loud as most of ours."""
    return {kind: with_peak(wave, 0.8 * EFFECT_PEAK) for kind, wave in look.sounds.items()}


@functools.cache
def music(tune: Tune) -> np.ndarray:
    """One turn of a loop. It starts and ends in silence, so it joins up without a click."""
    lead = melody(tune.lead, tune.beat, ROUND, 2.5)
    chords = np.resize(melody(tune.chords, tune.beat, REED, 6), len(lead))
    bass = np.resize(melody(tune.bass, tune.beat, BRIGHT, 3), len(lead))
    tick = hiss(tune.beat, 9000, 30)
    ticks = np.resize(np.concatenate([0.3 * tick, tick]), len(lead))
    echo = np.roll(lead, 3 * len(tick))  # wraps round, as it would be heard in the loop
    return with_peak(lead + 0.2 * echo + 0.35 * chords + 0.7 * bass + 0.15 * ticks, MUSIC_PEAK)
