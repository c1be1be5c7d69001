"""A student's edits to the rules, tried in a copy of the package.

Each edited game is played three ways, which must agree: as it is, with bounds checks on, and with the kit's
helpers replaced by loops that test everything against everything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import arcade_envs
from arcade_envs.kit import Controls

TEST_EVERYTHING = """

@compiled
def first_inside(crowd, rect):
    for index in range(crowd[2]):
        if rect[0] < crowd[0][index] < rect[2] and rect[1] < crowd[1][index] < rect[3]:
            return index
    return NONE

last_listed = compiled(lambda listed, before: before - 1)
any_near = compiled(lambda bodies, count, body, reach: True)
any_pair_near = compiled(lambda bodies, count, others, other_count, reach: True)
cells_near = compiled(lambda start, size, cell_size, pitch, cells: range(cells))
"""

PLAY = """
import hashlib, sys
import numpy as np
from arcade_envs import load_game
from arcade_envs.testing.tools import actions_for, make_batch, mixed_params

game, count, future = load_game(sys.argv[1]), 128, hashlib.sha256()
envs = make_batch(game, count, num_threads=1)
envs.reset(seed=0, options={"params": mixed_params(game, count, np.random.default_rng(0))})
actions, rows, rewarded = actions_for(envs.single_action_space, 1000, count), np.arange(count), 0
for step in range(1000):
    observations, rewards, *_ = envs.step(actions[step // (rows % 8 + 1), rows])
    assert abs(observations).max() <= 1, game.observation_names[abs(observations).max(axis=0).argmax()]
    future.update(observations.tobytes() + rewards.tobytes())
    rewarded += np.count_nonzero(rewards > 0)
    envs.restore_state(envs.clone_state())
assert rewarded > 20
print(future.hexdigest())
"""

EDITS = {
    "shooter constants": {
        "WIDTH, HEIGHT = 512, 480": "WIDTH, HEIGHT = 700, 900",
        "SHIP_SIZE = 39 * PX": "SHIP_SIZE = 20.5 * PX",
        "80 * PX, 39 * PX": "120 * PX, 15 * PX",
        "(8 * PX, 5 * PX, 5 * PX)": "(8 * PX, 30 * PX, 5 * PX)",
        "MIN_ENEMY_SPEED, 400": "20, 900",
        "500, MIN_BULLET_SPEED, 1000": "2000, 100, 3000",
        "7, MIN_RELOAD": "2, 1",
    },
    "shooter movement": {
        "    move_bullets(s)\n": "    move_bullets(s)\n    move_bullets(s)\n"
        "    for enemy in range(s.enemy_count):\n"
        "        s.enemy_y[enemy] = (s.enemy_y[enemy] + 9 * PX) % (BOTTOM - ENEMY_HEIGHT)\n",
        "return s.frame * s.params.enemy_speed": "return 3 * s.frame * s.params.enemy_speed",
    },
    "flappy constants": {
        "WIDTH, HEIGHT = 350, 525": "WIDTH, HEIGHT = 900, 700",
        "BIRD_RADIUS = 15.0": "BIRD_RADIUS = 4.0",
        "PIPE_WIDTH = 20.0": "PIPE_WIDTH = 45.0",
        "MAX_SPEED = 8.0": "MAX_SPEED = 14.0",
        "40.0, 300.0": "40.0, 600.0",
        "1.0, 1.0, 4.0": "6.0, 0.5, 9.0",
        "60, 600": "10, 600",
    },
    "breakout constants": {
        "ROWS, COLUMNS = 10, 8": "ROWS, COLUMNS = 14, 13",
        "BALL_SIZE = 5": "BALL_SIZE = 16",
        "400), 60.0, 600.0": "400), 60.0, 900.0",
        "3, 1, 9": "20, 1, 20",
    },
    "breakout one column": {"ROWS, COLUMNS = 10, 8": "ROWS, COLUMNS = 3, 1"},
    "spacewar constants": {
        "SHIP_SIZE = (16.0, 8.0)": "SHIP_SIZE = (60.0, 30.0)",
        "SHOT_SIZE = (2.0, 6.0)": "SHOT_SIZE = (14.0, 20.0)",
        "TURN_DEGREES = 4": "TURN_DEGREES = 1",
        "= 10, 1.5, 400.0": "= 2, 1.0, 700.0",
        "1.0, 0.25, 3.0": "6.0, 0.25, 9.0",
    },
    "spacewar movement": {
        "body.x + body.vx, body.y + body.vy": "body.x + 4 * body.vx, body.y + 4 * body.vy",
        "    ship.vx += thrust": "    if s.frame % 50 == 0:\n        ship.x = -ship.x\n    ship.vx += thrust",
    },
    "collector constants and movement": {
        "WIDTH, HEIGHT = 800, 600": "WIDTH, HEIGHT = 500, 900",
        "= 62.4, 84.0": "= 150.0, 100.0",
        '"balloon", 15, 60, 20, 70': '"balloon", 90, 120, 5, 400',
        "MIN_INTERVAL, 600": "3, 600",
        "30.0, 0.0, 40.0": "60.0, 0.0, 80.0",
        "s.x += vx": "s.x += 3 * vx",
    },
}


def play(folder, game, **variables):
    environment = {**os.environ, "PYTHONPATH": str(folder), **variables}
    command = [sys.executable, "-c", PLAY, game]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("case", EDITS)
def test_an_edited_game_misses_no_contact_and_overflows_nothing(case, tmp_path):
    game, package = case.split()[0], tmp_path / "arcade_envs"
    shutil.copytree(Path(arcade_envs.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    rules = package / "games" / game / "rules.py"
    text = rules.read_text(encoding="utf-8")
    for old, new in EDITS[case].items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    rules.write_text(text, encoding="utf-8")

    fast = play(tmp_path, game)
    assert play(tmp_path, game, NUMBA_BOUNDSCHECK="1") == fast
    with (package / "core" / "contacts.py").open("a", encoding="utf-8") as file:
        file.write(TEST_EVERYTHING)
    assert play(tmp_path, game, NUMBA_BOUNDSCHECK="1") == fast


def edited_rules(game, old, new):
    """The names in a game's rules after one edit. Called from Python, its functions need no compiling."""
    text = (Path(arcade_envs.__file__).parent / "games" / game / "rules.py").read_text(encoding="utf-8")
    assert text.count(old) == 1
    names = {"__name__": "edited"}
    exec(text.replace(old, new), names)
    return names


@pytest.mark.parametrize(
    ("game", "old", "new", "name", "value"),
    [
        ("shooter", "CALM_PER_SECOND = 0.993", "CALM_PER_SECOND = 0.5", "CALM_PER_FRAME", 0.5 ** (1 / 60)),
        ("shooter", "7, MIN_RELOAD", "7, 1", "MAX_VOLLEYS", 77),
        ("spacewar", "SHIP_SIZE = (16.0, 8.0)", "SHIP_SIZE = (40.0, 30.0)", "SHIP_REACH", 25),
        ("spacewar", "SHOT_SIZE = (2.0, 6.0)", "SHOT_SIZE = (8.0, 6.0)", "SHOT_REACH", 5),
        ("breakout", "= 10, 8", "= 10, 11", "COLUMN_PITCH", 26),
        ("flappy", "60, 600", "20, 600", "MAX_PIPES", 20),
        ("collector", "MIN_INTERVAL, 600", "10, 600", "MAX_ITEMS", 237),
        ("collector", "62.4, 84.0", "62.4, 168.0", "FLOOR_Y", 396),
        ("flappy", "350, 525", "350, 400", "OPENING_STEPS", 5),
    ],
)
def test_a_constant_follows_the_one_that_it_depends_on(game, old, new, name, value):
    assert edited_rules(game, old, new)[name] == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("500, MIN_BULLET_SPEED", "100, MIN_BULLET_SPEED", "default 100, outside its range of 400 to 1000"),
        ("500, MIN_BULLET_SPEED", "500.5, MIN_BULLET_SPEED", "only whole numbers"),
        ("(0, 15, 30, 45)", "(0, 15, 30)", "one for each of the 4 difficulties"),
    ],
)
def test_a_default_that_does_not_fit_is_refused(old, new, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        edited_rules("shooter", old, new)


def started(rules):
    s = np.zeros(1, rules["STATE"])[0]
    for param in rules["PARAMS"]:
        s.params[param.name] = param.by_level[0]
    rules["reset"](s)
    return s


@np.errstate(over="ignore")  # the random stream wraps round
def test_flappy_plays_the_same_whatever_a_pipe_scores():
    rules = edited_rules("flappy", "s.score += POINTS_PER_PIPE", "s.score += 10")
    s, reward = started(rules), 0.0
    for s.frame in range(1, 700):
        s.y, s.vy = rules["opening_top"](s, int(reward)) + s.params.opening / 2, 0.0
        reward += rules["tick"](s, Controls(0.0, 0.0, False))
    assert (reward, s.score, s.terminated) == (3, 30, False)


@np.errstate(over="ignore")
def test_an_enemy_at_the_foot_of_a_tall_field_stays_there():
    rules = edited_rules("shooter", "512, 480", "512, 2000")
    s = started(rules)
    s.y = 1900 * rules["PX"]
    rules["add_enemy"](s, s.x, s.y)
    assert (s.enemy_y[0], rules["tick"](s, Controls(0.0, 0.0, False))) == (s.y, -1)


@pytest.mark.parametrize(
    ("last", "new", "good", "bad"),
    [
        ("35, 60, 100, 150)", 'Kind("pie", 50, 60, 90, 99)', {5, 10, 15, 25, 30, 35, 50}, {-25}),
        ("-25, 60, 50, 150)", 'Kind("bomb", -50, 60, 90, 99)', {5, 10, 15, 25, 30, 35}, {-25, -50}),
    ],
)
@np.errstate(over="ignore")
def test_a_new_kind_of_item_falls_among_its_own(last, new, good, bad):
    rules = edited_rules("collector", last, f"{last}, {new}")
    s = started(rules)
    for s.params.bad_share, expected in enumerate((good, bad)):
        values = set()
        for _ in range(100):
            s.item_count = 0
            rules["add_item"](s)
            values.add(rules["VALUES"][s.items[0].kind])
        assert values == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"cake", 35', '"cake", -35', "belong in BAD_KINDS"),
        ('"old boot", -25', '"old boot", 25', "belong in BAD_KINDS"),
        ('Kind("old boot", -25, 60, 50, 150)', "", "set bad_share"),
    ],
)
def test_a_kind_in_the_wrong_table_is_refused(old, new, message):
    with pytest.raises(ValueError, match=message):
        edited_rules("collector", old, new)
