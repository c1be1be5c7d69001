"""Shooter's rules, from hand-built positions."""

import numpy as np
import pytest

from arcade_envs.core.controller import ACTIONS
from arcade_envs.engine.options import MAX_FRAMES
from arcade_envs.games.shooter import rules
from arcade_envs.games.shooter.rules import DOWNWARD, FORWARD, PX, UPWARD
from bench import Bench, assert_uniform, batch, everyone, limits

ENEMY_STEP, BULLET_STEP = 100 / 60, 500 / 60


def quiet(ship=None, **settings):
    """A game in which no enemy appears by itself."""
    game = Bench("shooter", **settings)
    game.s.calm = 1e9
    if ship is not None:
        game.s.x, game.s.y = round(ship[0] * PX), round(ship[1] * PX)
    return game


def put_enemy(s, x, y):
    """Enemies go in from left to right."""
    rules.add_enemy(s, round(x * PX), round(y * PX))


def put_bullet(s, kind, x, y):
    rules.add_bullet(s, kind, round(x * PX), round(y * PX))


def ship(s):
    return s.x / PX, s.y / PX


def enemies(s):
    return [(rules.enemy_x(s, enemy) / PX, s.enemy_y[enemy] / PX) for enemy in range(s.enemy_count)]


def bullets(s):
    return [(s.bullet_x[index] / PX, s.bullet_y[index] / PX) for index in range(s.bullet_count)]


def test_field_actions_and_limit():
    game = quiet().env.game
    assert (game.size, game.actions, game.max_frames) == ((512, 480), ACTIONS, 18_000)


@pytest.mark.parametrize("action", ACTIONS)
def test_the_ship_moves_200_px_a_second_on_each_axis(action):
    game = quiet()
    assert ship(game.s) == (50, 240)
    game.play(action, 12)
    dx, dy = ("RIGHT" in action) - ("LEFT" in action), ("DOWN" in action) - ("UP" in action)
    assert ship(game.s) == pytest.approx((50 + 40 * dx, 240 + 40 * dy))
    assert bool(bullets(game.s)) == ("FIRE" in action)


@pytest.mark.parametrize(("action", "corner"), [("UPLEFT", (0, 0)), ("DOWNRIGHT", (512 - 39, 480 - 39))])
def test_the_ship_stays_on_the_field(action, corner):
    game = quiet()
    game.play(action, 200)
    assert ship(game.s) == corner


def test_a_volley_goes_forward_up_and_down_from_the_ships_centre():
    game = quiet()
    game.play("FIRE")
    game.play("NOOP", 5)
    assert bullets(game.s) == [(69.5 + 50, 259.5), (69.5, 259.5 - 50), (69.5, 259.5 + 50)]


def test_fire_repeats_every_7_frames_however_it_is_pressed():
    held, tapped = quiet(), quiet()
    for frame in range(16):
        held.play("FIRE")
        tapped.play("NOOP" if frame % 2 else "FIRE")
        assert len(bullets(held.s)) == 3 * (frame // 7 + 1)
        assert len(bullets(tapped.s)) == 3 * (frame // 8 + 1)


@pytest.mark.parametrize(("kind", "x", "y"), [(FORWARD, 461, 100), (UPWARD, 300, 51), (DOWNWARD, 300, 429)])
def test_a_bullet_goes_when_its_corner_leaves_the_field(kind, x, y):
    game = quiet()
    put_bullet(game.s, kind, x, y)
    game.play(frames=6)
    assert len(bullets(game.s)) == 1
    game.play()
    assert bullets(game.s) == []


@pytest.mark.parametrize(("level", "speed"), list(enumerate((100, 130, 160, 200))))
def test_enemies_fly_left_at_the_levels_speed(level, speed):
    game = quiet(difficulty=level)
    put_enemy(game.s, 400, 20)
    game.play(frames=60)
    assert enemies(game.s) == [(400 - speed, 20)]


def test_an_enemy_goes_when_fully_off_the_left_edge():
    game = quiet()
    put_enemy(game.s, -69, 20)
    game.play(frames=6)
    assert enemies(game.s) == [(-79, 20)]
    assert (game.play(), enemies(game.s), game.score) == (0, [], 0)


@pytest.mark.parametrize(("level", "start"), list(enumerate((0, 15, 30, 45))))
def test_enemies_appear_ever_more_often(level, start):
    count = 400
    envs, states = batch("shooter", count, difficulty=level, frameskip=60)
    for second in range(20):
        states["enemy_count"] = 0
        envs.step(everyone("NOOP", count))
        expected = count * (1 - 0.993 ** (start + second + np.arange(1, 61) / 60)).sum()
        assert states["enemy_count"].sum() == pytest.approx(expected, abs=4 * np.sqrt(expected))


def test_enemies_appear_at_the_right_edge_at_any_height():
    envs, states = batch("shooter", 1500, params={"head_start": 300})
    envs.step(everyone("NOOP", 1500))
    x, y = np.array([enemy for s in states for enemy in enemies(s)]).T
    assert (x == 512).all()
    assert_uniform(y, 0, 441)


@pytest.mark.parametrize(
    ("kind", "width", "height", "dx", "dy"),
    [(FORWARD, 18, 8, 1, 0), (UPWARD, 9, 5, 0, -1), (DOWNWARD, 9, 5, 0, 1)],
)
@pytest.mark.parametrize(("margin", "hit"), [(-0.1, True), (0.1, False)])
def test_a_bullet_that_overlaps_an_enemy_removes_both(kind, width, height, dx, dy, margin, hit):
    beside = [
        (300 - width - margin, 110),
        (380 + margin, 110),
        (330, 100 - height - margin),
        (330, 139 + margin),
    ]
    for x, y in beside:  # where the bullet arrives as the enemy reaches (300, 100)
        game = quiet()
        put_enemy(game.s, 300 + ENEMY_STEP, 100)
        put_bullet(game.s, kind, x - dx * BULLET_STEP, y - dy * BULLET_STEP)
        assert (game.play(), game.score) == (hit, 100 * hit)
        assert len(enemies(game.s)) == len(bullets(game.s)) == (not hit)


@pytest.mark.parametrize(("enemy_count", "bullet_count"), [(2, 1), (1, 2), (2, 2)])
def test_one_bullet_takes_one_enemy(enemy_count, bullet_count):
    game = quiet()
    for index in range(enemy_count):
        put_enemy(game.s, 300 + 2 * index, 100)
    for _ in range(bullet_count):
        put_bullet(game.s, FORWARD, 310, 110)
    kills = min(enemy_count, bullet_count)
    assert (game.play(), game.score) == (kills, 100 * kills)
    assert (len(enemies(game.s)), len(bullets(game.s))) == (enemy_count - kills, bullet_count - kills)


def test_a_bullet_in_flight_meets_an_enemy_on_the_right_frame():
    game = quiet()
    put_enemy(game.s, 392.5, 240)  # 305 px from the tip of a new bullet, and they close at 10 px a frame
    game.play("FIRE")
    assert game.play(frames=29) == 0
    assert game.play() == 1


@pytest.mark.parametrize(("margin", "dead"), [(-0.1, True), (0.1, False)])
def test_touching_an_enemy_ends_the_game(margin, dead):
    for x, y in [(239 + margin, 200), (120 - margin, 200), (200, 239 + margin), (200, 161 - margin)]:
        game = quiet(ship=(200, 200))
        put_enemy(game.s, x + ENEMY_STEP, y)
        assert (game.play(), game.terminated, game.truncated, game.score) == (-dead, dead, False, 0)


def test_an_enemy_shot_on_the_same_frame_does_not_kill():
    game = quiet(ship=(200, 200))
    put_enemy(game.s, 238, 200)
    assert (game.play("FIRE"), game.terminated) == (1, False)


def test_a_kill_and_a_death_on_one_frame_both_count():
    game = quiet(ship=(200, 200))
    put_enemy(game.s, 130, 165)
    put_enemy(game.s, 238, 200)
    assert (game.play("FIRE"), game.terminated, game.score) == (0, True, 100)


def test_the_ship_moves_before_collisions():
    game = quiet(ship=(200, 200))
    put_enemy(game.s, 200, 237)
    assert (game.play("UP"), game.terminated) == (0, False)


def test_an_enemy_can_touch_on_the_frame_that_it_appears():
    envs, states = batch("shooter", 500, params={"head_start": 300})
    states["x"] = (512 - 39) * PX
    assert envs.step(everyone("FIRE", 500))[1].max() == 1  # the bullet's tip is 6.8 px past the edge


def most_enemies(**params):
    game, most = quiet(**params), 0
    game.s.calm = 0.0
    for _ in range(1000):
        game.play()
        game.s.terminated = game.env._ended = False
        most = max(most, game.s.enemy_count)
    return most, len(game.s.enemy_y)


def test_an_enemy_on_every_frame_fits():
    assert most_enemies()[0] == 356
    most, room = most_enemies(enemy_speed=limits("shooter", "enemy_speed")[0])
    assert 356 <= most <= room


@pytest.mark.parametrize("path", ["NOOP", "UP", "DOWN", "RIGHT"])
@pytest.mark.parametrize("y", [0, 220, 441])
def test_the_slowest_thickest_fire_fits(path, y):
    slowest, reload = limits("shooter", "bullet_speed")[0], limits("shooter", "reload_frames")[0]
    game = quiet(ship=(0, y), bullet_speed=slowest, reload_frames=reload)
    for _ in range(200):
        game.play(path.replace("NOOP", "") + "FIRE")
        assert game.s.bullet_count + 3 <= len(game.s.bullet_x)  # a volley goes in before the spent go out


def test_nothing_wraps_at_the_end_of_the_longest_game():
    game = quiet(enemy_speed=limits("shooter", "enemy_speed")[1], max_frames=MAX_FRAMES)
    game.s.frame = MAX_FRAMES - 50
    game.s.score = most = 100 * (MAX_FRAMES - 50)
    put_enemy(game.s, 500, 240)
    assert game.play("FIRE", 100) == 1
    assert (game.score, game.truncated) == (most + 100, True)
