"""The synthesised sounds, measured."""

import dataclasses

import numpy as np
import pytest

from arcade_agents import load
from arcade_envs import game_names, load_game
from arcade_envs.core.events import Event
from arcade_envs.core.sounds import RATE, Tune
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play.audio import synth
from arcade_envs.play.audio.sound import EFFECT_CHANNELS, Speaker
from arcade_envs.play.launch import agent_viewer
from arcade_envs.play.match import Match, events_now

TUNE = load_game("collector").look.music


@pytest.mark.parametrize("name", [*Event, "move", "choose", "win", "lose"], ids=str)
def test_an_effect_is_audible_and_neither_clips_nor_clicks(name):
    samples = synth.effects()[name]
    assert 0.05 < np.abs(samples).max() <= synth.EFFECT_PEAK + 1e-9
    assert np.abs(samples[[0, 1, -2, -1]]).max() < 0.002
    assert np.abs(np.diff(samples)).max() < 0.06
    assert abs(samples.mean()) < 0.01


def test_notes_have_their_pitch_and_length():
    samples = synth.melody("A4 - . C#5", 0.5, synth.ROUND).reshape(4, -1)
    assert [2 * np.abs(np.fft.rfft(beat)).argmax() for beat in samples] == [440, 440, 0, 554]


def test_the_music_loops_cleanly():
    loop = synth.music(TUNE)
    assert len(loop) == 16 * RATE
    assert np.abs(loop).max() == pytest.approx(synth.MUSIC_PEAK)
    steps = np.abs(np.diff(loop, append=loop[0]))
    assert steps[-1] < np.median(steps)
    assert steps.max() < 0.04


@pytest.mark.parametrize("name", game_names())
def test_the_sounds_of_busy_play_add_up_without_clipping(name):
    game, per_frame = load_game(name), RATE // 60
    match = Match(game, load("scripted", name), seed=0, difficulty=3)
    mixed = np.zeros(22 * RATE)
    if game.look.music:
        mixed += np.resize(synth.music(TUNE), len(mixed))
    ends = []
    for start in range(0, 20 * RATE, per_frame):
        match.restart() if match.over else match.advance()
        for kind in events_now(match.states[0]):
            if sum(end > start for end in ends) < EFFECT_CHANNELS:
                ends.append(start + len(synth.effects()[kind]))
                mixed[start : ends[-1]] += synth.effects()[kind]
    assert len(ends) > 5
    assert np.abs(mixed).max() < 1


def test_music_plays_with_its_game_and_mute_stops_everything(drive, monkeypatch):
    driver = drive(agent_viewer(Match(load_game("collector"), load("random", "collector"), seed=0), "random"))
    assert pygame.mixer.Channel(0).get_sound().get_length() == pytest.approx(16)
    driver.tap("m")
    pygame.mixer.stop()
    driver.frames(300)
    assert not pygame.mixer.get_busy()
    driver.tap("m")
    assert pygame.mixer.Channel(0).get_busy()


def test_a_games_own_sound_takes_the_place_of_the_arcades(unseen):
    plain = load_game("flappy")
    look = dataclasses.replace(plain.look, sounds={Event.FLAP: synth.tone(440, 440, 2.0)})
    speaker = Speaker()
    for game, seconds in ((dataclasses.replace(plain, look=look), 2.0), (plain, 0.09)):
        pygame.mixer.stop()
        speaker.set_music(game)
        speaker.play(Event.FLAP)
        assert pygame.mixer.Channel(1).get_sound().get_length() == pytest.approx(seconds, abs=0.001)
    speaker.close()


def test_a_tune_needs_only_a_lead_and_a_wrong_note_is_refused():
    assert len(synth.music(Tune(0.5, "C4 D4 E4", bass="C2 G2"))) == 1.5 * RATE
    with pytest.raises(ValueError, match="Bb4"):
        synth.music(Tune(0.5, "C4 Bb4"))


def test_no_audio_device_is_silence_without_complaint(monkeypatch, capfd):
    monkeypatch.setenv("SDL_AUDIODRIVER", "alsa")
    monkeypatch.setenv("AUDIODEV", "no-such-device")
    speaker = Speaker()
    speaker.play(Event.KILL)
    speaker.set_music(load_game("collector"))
    assert pygame.mixer.get_init() is None
    speaker.close()
    assert capfd.readouterr() == ("", "")
