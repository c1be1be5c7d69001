"""Every screen of `play`, reached with the keys that a player would press."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

from arcade_agents import load
from arcade_envs import game_names, load_game, replay
from arcade_envs.engine.players.pilot import Pilot
from arcade_envs.engine.players.player import player_for
from arcade_envs.games.spacewar.rules import add_shot
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import launch
from arcade_envs.play.app import Pace
from arcade_envs.play.launch import arcade
from arcade_envs.play.match import ONLY_ROW, Match
from arcade_envs.play.scenes.cabinet import Cabinet
from arcade_envs.play.scenes.lobby import COMPUTER
from arcade_envs.play.scenes.menu import CREDIT_LINES
from arcade_envs.play.scenes.verdict import verdict_on
from arcade_envs.play.scores import HighScores


def table(data_folder, game, difficulty=0):
    return HighScores(data_folder, pytest.fail).table(load_game(game), difficulty)


def play_like(agent, driver, frames):
    """Press the keys for an agent's actions."""
    playing, held = driver.scene, set()
    pilot = Pilot(player_for(agent, playing.game), 0, ONLY_ROW)
    driver.tap("down")
    playing.match.restart(0)
    while not playing.match.over and playing.match.states[0].frame < frames:
        pilot.look(playing.match.states)
        x, y, fire = pilot.controls[0]
        parts = {"left": x < 0, "right": x > 0, "up": y < 0, "down": y > 0, "space": fire}
        wanted = {key for key, pressed in parts.items() if pressed}
        driver.up(*held - wanted)
        driver.down(*wanted - held)
        held = wanted
        driver.app.update()
    driver.up(*held)


def score_some_pipes(drive, **options):
    driver = drive(arcade("flappy", **options))
    playing = driver.start()
    play_like(load("scripted", "flappy"), driver, 500)
    assert playing.unclaimed == 2
    return driver, playing


def test_the_menu_reaches_every_game_and_the_credits(drive):
    driver = drive(arcade(demo_agent=lambda game: load("scripted", game)))
    for name in game_names():
        driver.tap("return")
        assert driver.start().game.name == name
        driver.tap("escape")
        driver.choose("All games")
        driver.tap("down")
    driver.tap("return")
    assert driver.screen == "Credits"
    driver.tap("escape", "escape")
    assert not driver.app.is_open


@pytest.mark.parametrize("name", game_names())
def test_a_game_is_played_to_its_end_recorded_and_played_again(drive, tmp_path, name):
    driver = drive(arcade(name, seed=1, replays=tmp_path / "replays"))
    driver.tap(*["down"] * (load_game(name).seats - 1), "right", "right", "right")
    playing = driver.start()
    driver.frames(30)
    assert playing.match.states[0].frame == 0, "it waits for the first key"
    driver.tap("left")
    driver.play_out()
    if driver.screen == "NameEntry":
        driver.tap("return")
    (recorded,) = map(replay.load, (tmp_path / "replays").iterdir())
    assert recorded.options["difficulty"] == 3
    assert recorded.check() == playing.match.states[0].score
    driver.choose("Play again")
    assert driver.scene is playing
    assert playing.match.states[0].frame == 0


def test_several_keys_at_once_and_opposites_cancel(drive):
    driver = drive(arcade("shooter"))
    playing = driver.start()
    driver.down("w", "right", "space")
    driver.frames()
    driver.down("a")
    driver.frames()
    driver.up("w", "right", "space", "a")
    driver.tap("s")
    driver.app.close()
    meanings = [playing.game.actions[action] for action in playing.match.recorder.replays[0].actions]
    assert meanings == ["UPRIGHTFIRE", "UPFIRE", "DOWN"]


@pytest.mark.parametrize(("name", "key", "action"), [("flappy", "up", "FIRE"), ("collector", "space", "UP")])
def test_up_and_space_stand_in_for_each_other(drive, name, key, action):
    driver = drive(arcade(name))
    playing = driver.start()
    driver.tap(key)
    driver.app.close()
    assert playing.match.recorder.replays[0].actions.tolist() == [playing.game.actions.index(action)]


@pytest.mark.parametrize("how", ["p", "escape", "focus"])
def test_pause_stops_the_game_until_the_player_moves_again(drive, how):
    driver = drive(arcade("breakout"))
    playing = driver.start()
    driver.tap("left")
    driver.post(pygame.WINDOWFOCUSLOST) if how == "focus" else driver.down(how)
    driver.frames(20)
    assert driver.scene.verdict.heading == "PAUSED"
    driver.tap("space")
    driver.frames(20)
    assert playing.match.states[0].frame == 1
    driver.tap("right")
    assert playing.match.states[0].frame == 2


def test_a_high_score_gets_a_name_and_shortcuts_are_letters_there(drive, data_folder):
    driver, playing = score_some_pipes(drive)
    driver.play_out()
    driver.tap("space", "left", "up", "m", "é", "space", "w", "x", "backspace", "return")
    assert table(data_folder, "flappy") == [("ME W", playing.match.states[0].score)]
    assert table(data_folder, "flappy", 1) == []
    assert not driver.app.speaker.muted
    driver.tap("m")
    assert driver.app.speaker.muted


@pytest.mark.parametrize("finished", [False, True])
def test_closing_the_window_loses_no_score(drive, data_folder, finished):
    driver, _ = score_some_pipes(drive)
    if finished:
        driver.play_out()
    driver.post(pygame.QUIT)
    driver.app.run()
    assert table(data_folder, "flappy") == [("PLAYER", 2)]


def test_the_last_game_can_be_watched_and_saved(drive, data_folder):
    said = []
    driver, _ = score_some_pipes(drive, say=said.append)
    driver.play_out()
    driver.tap("return")
    driver.choose("Watch the replay")
    driver.frames(1000)
    assert driver.scene.finished
    driver.tap("escape")
    driver.choose("Save the replay")
    path = data_folder / "replays" / "flappy-0001.replay"
    assert said == [f"Saved the replay as {path}"]
    assert replay.load(path).check() == 2


def test_a_pad_alone_starts_plays_pauses_and_signs(drive, data_folder):
    driver = drive(arcade("collector", seed=0))

    def button(number):
        for kind in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            driver.post(kind, instance_id=3, button=number)
        driver.frames()

    def hat(x, y):
        for value in ((x, y), (0, 0)):
            driver.post(pygame.JOYHATMOTION, instance_id=3, hat=0, value=value)
        driver.frames()

    hat(1, 0)
    button(0)
    while driver.screen == "Start":
        driver.frames()
    playing = driver.scene
    driver.post(pygame.JOYAXISMOTION, instance_id=3, axis=0, value=0.9)
    while playing.unclaimed <= 0:
        assert not playing.match.over
        driver.app.update()
    score = playing.unclaimed
    driver.post(pygame.JOYAXISMOTION, instance_id=3, axis=0, value=0.0)
    button(7)
    hat(0, -1)
    button(0)  # restart
    hat(1, 0)
    hat(0, 1)
    button(0)
    assert table(data_folder, "collector", 1) == [("PLAYERB", score)]


@pytest.mark.parametrize(("agent", "heading"), [("scripted", "DELIGHTED!"), ("random", "NOT ENOUGH")])
def test_collector_has_two_endings(drive, agent, heading):
    driver = drive(arcade("collector"))
    driver.start()
    play_like(load(agent, "collector"), driver, 3600)
    driver.play_out()
    assert driver.scene.verdict.heading == heading
    assert driver.scene.verdict.picture is not None


@pytest.mark.parametrize(("agent", "heading"), [("scripted", "WELL DONE"), ("random", "GAME OVER")])
def test_clearing_the_wall_is_no_game_over(agent, heading):
    match = Match(load_game("breakout"), load(agent, "breakout"), seed=0, difficulty=3)
    while not match.over:
        match.advance()
    assert verdict_on(match.game, match.states[0], COMPUTER, None).heading == heading


def test_a_game_with_pictures_for_its_endings_gets_none_of_collectors_words():
    game = load_game("collector")
    game = dataclasses.replace(game, look=dataclasses.replace(game.look, ending_text={}))
    state = np.zeros(1, game.state)[0]
    state.terminated = True
    verdict = verdict_on(game, state, COMPUTER, Painter(load_game("collector")))
    assert (verdict.heading, "".join(verdict.lines)) == ("GAME OVER", "Score 0")
    assert verdict.picture is not None
    with pytest.raises(ValueError, match="unknown outcome 'win'"):
        dataclasses.replace(game.look, ending_text={"win": ("HOORAY", "")})


def test_every_duel_offers_its_own_agents_and_a_long_list_of_credits_scrolls(drive, monkeypatch):
    duel = load_game("spacewar")
    look = dataclasses.replace(duel.look, credit="word " * 100 + "last")
    games = {"spacewar": duel, "duel": dataclasses.replace(duel, id="Test/Duel-v0", look=look)}
    monkeypatch.setattr(launch, "game_names", lambda: list(games))
    monkeypatch.setattr(launch, "load_game", games.get)
    monkeypatch.setattr(Cabinet, "demo", lambda self, game: None)  # so that the copy is not compiled
    driver = drive(arcade(house_opponents=lambda game: {f"of {game}": object()}))
    for game in games.values():
        driver.tap("return", "left")
        assert driver.scene.rival.name == f"of {game.id}"
        driver.tap("escape", "down")
    driver.tap("return", *["down"] * 5)
    credits = driver.scene
    assert credits.lines[0] == ("Spacewar", duel.look.credit)
    assert credits.lines[credits.first :][CREDIT_LINES - 1][1].endswith("last")


def end_duel(driver, *lost):
    """Put a shot on each ship in `lost`."""
    state = driver.scene.match.states[0]
    for seat in lost:
        victim, shooter = state.ships[seat], state.ships[1 - seat]
        add_shot(state, shooter, victim.x, victim.y, 0)
    driver.tap("a")
    driver.play_out()
    return driver.scene.verdict.heading


@pytest.mark.filterwarnings("ignore:.*The replay stops there")
def test_duels_are_won_drawn_and_lost_and_a_run_of_wins_is_the_high_score(drive, data_folder):
    driver = drive(arcade("spacewar"))
    driver.start()
    for lost, heading in [((1,), "YOU WIN"), ((0, 1), "DRAW"), ((1,), "YOU WIN")]:
        assert end_duel(driver, *lost) == heading
        driver.choose("Play again")
    assert end_duel(driver, 0) == "YOU LOSE"
    driver.tap("z", "return")
    assert table(data_folder, "spacewar") == [("Z", 2)]
    driver.choose("Change opponent")
    driver.tap("right")
    driver.start()
    assert end_duel(driver, 0) == "PLAYER 2 WINS"
    assert len(json.loads((data_folder / "high-scores.json").read_text())["tables"]) == 1


def test_two_people_share_a_keyboard(drive):
    driver = drive(arcade("spacewar"))
    driver.tap("right")
    playing = driver.start()
    driver.down("a", "w", "right", "return")
    driver.frames(5)
    driver.app.close()
    (duel,) = playing.match.recorder.replays
    assert {playing.game.actions[action] for action in duel.actions} == {"UPLEFT"}
    assert duel.rival.tolist() == [[1, 0, 1]] * 5


def test_one_person_duels_a_loaded_agent(drive, data_folder):
    driver = drive(
        arcade("spacewar", seed=0, opponents={"mine": load("scripted", "spacewar")}, against="mine")
    )
    playing = driver.start()
    driver.tap("left")
    driver.play_out()
    assert driver.scene.verdict.heading == "YOU LOSE"
    (duel,) = playing.match.recorder.replays
    assert duel.rival is not None
    assert duel.check() == -1


@pytest.mark.parametrize("pictures_a_second", [15, 30, 50, 60, 144])
def test_the_game_runs_at_60_frames_a_second_at_any_display_rate(pictures_a_second):
    pace = Pace(0.0)
    times = np.arange(1, 10 * pictures_a_second + 1) / pictures_a_second
    assert sum(pace.frames_due(now) for now in times) == 600


def test_jitter_causes_no_stutter_and_a_stall_no_rush():
    pace = Pace(0.0)
    jitter = itertools.cycle([0.003, -0.003, 0.0])
    assert {pace.frames_due(frame / 60 + next(jitter)) for frame in range(1, 600)} == {1}
    assert pace.frames_due(100.0) == 6
