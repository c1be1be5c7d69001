"""Sounds worked out from notes. Samples are floats within [-1, 1]."""

import re
from typing import NamedTuple

import numpy as np

RATE = 44_100
FADE_SECONDS = 0.004  # at both ends of every note, so that none clicks

ROUND, REED, BRIGHT = (1.0, 0.15), (1.0, 0.0, 0.33, 0.0, 0.2), (1.0, 0.5, 0.33, 0.25)
"""Timbres, as the strength of each harmonic."""

Timbre = tuple[float, ...]

_NOTE = r"([A-G]#?\d|\.)((?:\s+-)*)"


def tone(start: float, end: float, seconds: float, timbre: Timbre = REED, decay: float = 3.0) -> np.ndarray:
    """A note that glides from `start` to `end` hertz."""
    phase = 2 * np.pi * np.cumsum(np.geomspace(start, end, round(seconds * RATE))) / RATE
    wave = np.sin(np.outer(phase, np.arange(1, len(timbre) + 1))) @ timbre
    return _shaped(wave, decay)


def hiss(seconds: float, hertz: float, decay: float = 5.0) -> np.ndarray:
    """A hiss or a rumble, with little above `hertz`."""
    times = np.arange(round(seconds * RATE)) * hertz / RATE
    points = np.random.default_rng(0).uniform(-1, 1, int(times[-1]) + 2)
    return _shaped(np.interp(times, np.arange(len(points)), points), decay)


def _shaped(wave: np.ndarray, decay: float) -> np.ndarray:
    samples = np.arange(len(wave))
    fade = np.minimum(np.minimum(samples, samples[::-1]) / (FADE_SECONDS * RATE), 1)
    return with_peak(wave * fade * np.exp(-decay * samples / len(wave)), 1.0)


def with_peak(wave: np.ndarray, peak: float) -> np.ndarray:
    return wave * (peak / (np.abs(wave).max() or 1))


def melody(notes: str, beat: float, timbre: Timbre = REED, decay: float = 2.0) -> np.ndarray:
    """Notes such as "C4 F#4 - .", a beat each. A dash holds the note before it, and a dot is a rest."""
    samples = round(beat * RATE)
    parts = []
    if not notes.strip() or re.sub(_NOTE, "", notes).strip():
        raise ValueError(f"a melody has notes such as C4 and F#4, dashes and dots, unlike {notes!r}")
    for name, held in re.findall(_NOTE, notes):
        length = samples * (1 + held.count("-"))
        if name == ".":
            parts.append(np.zeros(length))
            continue
        semitone = "C.D.EF.G.A.B".index(name[0]) + ("#" in name) + 12 * int(name[-1])
        hertz = 440 * 2 ** ((semitone - 57) / 12)
        parts.append(tone(hertz, hertz, length / RATE, timbre, decay))
    return np.concatenate(parts)


class Tune(NamedTuple):
    """A beat in seconds, and voices in the notation of `melody`. The others repeat until the lead ends."""

    beat: float
    lead: str
    chords: str = "."
    bass: str = "."
