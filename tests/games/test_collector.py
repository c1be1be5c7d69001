"""Collector's rules, from hand-built positions."""

import numpy as np
import pytest

from arcade_envs.games.collector import rules
from bench import Bench, assert_uniform, batch, everyone, limits

ITEMS = [  # value, size, slowest and fastest px/s
    (5, 50, 100, 150),
    (10, 60, 100, 150),
    (15, 70, 100, 150),
    (15, 60, 20, 70),
    (25, 60, 100, 150),
    (30, 65, 100, 150),
    (35, 60, 100, 150),
    (-25, 60, 50, 150),
]
CAKE, BAD = 6, 7


def standing(centre=400.0, **settings):
    game = Bench("collector", **settings)
    game.s.x, game.s.y = centre, 480
    return game


def put_item(s, kind, centre, top, speed=0.0):
    item = s["items"][s.item_count]
    item["kind"], item["x"], item["y"], item["speed"] = kind, centre, top, speed
    s.item_count += 1


def items(s):
    return s["items"][: s.item_count]


def first_items(count, level, interval):
    envs, states = batch("collector", count, difficulty=level, frameskip=interval)
    envs.step(everyone("NOOP", count))
    assert (states["item_count"] == 1).all()
    return states["items"][:, 0]


def test_field_and_actions():
    game = standing().env.game
    assert (game.size, game.actions) == ((800, 600), ("NOOP", "UP", "RIGHT", "LEFT", "UPRIGHT", "UPLEFT"))


def test_the_player_starts_in_the_air_and_lands():
    game = Bench("collector")
    assert (game.s.x - 62.4 / 2, game.s.y) == pytest.approx((400, 300))
    game.play(frames=2)
    assert game.s.y == pytest.approx(300 + 1.1 + (1.1 * 0.9 + 1.1))
    game.play(frames=60)
    assert game.s.y == 480


@pytest.mark.parametrize("height", [480, 100], ids=["floor", "air"])
@pytest.mark.parametrize(("action", "sign"), [("RIGHT", 1), ("LEFT", -1)])
def test_running_accelerates_and_friction_slows(height, action, sign):
    game = standing()
    game.s.y = height
    game.play(action, 2)
    assert game.s.x == pytest.approx(400 + sign * (0.4 + 0.76))
    game.play()
    assert game.s.x == pytest.approx(400 + sign * (0.4 + 0.76 + 0.684))


def test_a_jump_is_about_155_high_and_35_frames_long():
    game = standing()
    game.play("UP")
    heights = [480 - game.s.y]
    while game.s.y < 480:
        game.play()
        heights.append(480 - game.s.y)
    assert heights[0] == pytest.approx(30 - 1.1)
    assert max(heights) == pytest.approx(155, abs=3)
    assert len(heights) == pytest.approx(35, abs=1)


def test_no_jump_in_the_air():
    held, tapped = standing(), standing()
    held.play("UP", 20)
    tapped.play("UP")
    tapped.play("NOOP", 19)
    assert held.s.y == tapped.s.y


@pytest.mark.parametrize(("start", "vx", "end"), [(799, 3, 2), (1, -3, 798)])
def test_the_player_wraps_and_keeps_its_height(start, vx, end):
    game = standing(start)
    game.s.y, game.s.vx = 350, vx
    game.play()
    assert (game.s.x, game.s.y, game.s.vx) == pytest.approx((end, 351.1, 0.9 * vx))


@pytest.mark.parametrize(("kind", "value", "size"), [(kind, *item[:2]) for kind, item in enumerate(ITEMS)])
def test_touching_the_middle_half_of_the_player_adds_an_items_value(kind, value, size):
    reach = 62.4 / 4 + size / 2
    for margin, caught in ((-0.1, True), (0.1, False)):
        sides = [(400 + side * (reach + margin), 500) for side in (-1, 1)]
        for centre, top in [*sides, (400, 480 - size - margin), (400, 480 + 84 + margin)]:
            game = standing()
            put_item(game.s, kind, centre, top)
            assert game.play(frames=2) == pytest.approx(caught * value / 25)
            assert (game.score, len(items(game.s))) == (caught * value, not caught)


def test_several_items_are_caught_at_once_and_the_rest_stay():
    game = standing()
    for kind, centre in ((CAKE, 400), (0, 100), (BAD, 410), (1, 390), (2, 700)):
        put_item(game.s, kind, centre, 490)
    assert game.play() == pytest.approx(20 / 25)
    assert (game.score, items(game.s)["kind"].tolist()) == (20, [0, 2])


def test_an_item_falls_at_a_constant_speed_and_goes_for_nothing_if_missed():
    game = standing()
    put_item(game.s, CAKE, 100, 500, speed=2)
    game.play(frames=49)
    assert items(game.s)[["x", "y"]].tolist() == [(100, 598)]
    assert game.play(frames=2) == 0
    assert len(items(game.s)) == 0


@pytest.mark.parametrize(("level", "interval"), list(enumerate((90, 60, 40, 25))))
def test_items_appear_on_time(level, interval):
    game = standing(difficulty=level)
    for made in range(2):
        game.play(frames=interval - 1)
        assert len(items(game.s)) == made
        game.play()
        assert len(items(game.s)) == made + 1
        assert items(game.s)["y"].min() == 10


@pytest.mark.parametrize(
    ("level", "interval", "scale", "bad_share"),
    [(0, 90, 1, 1 / 8), (1, 60, 1.25, 2 / 8), (2, 40, 1.5, 3 / 8), (3, 25, 2, 4 / 8)],
)
def test_the_kinds_places_and_speeds_of_items(level, interval, scale, bad_share):
    made = first_items(6000, level, interval)
    for kind, (_, size, slowest, fastest) in enumerate(ITEMS):
        these = made[made["kind"] == kind]
        assert len(these) / len(made) == pytest.approx(
            bad_share if kind == BAD else (1 - bad_share) / 7, rel=0.15
        )
        assert_uniform(these["x"], size / 2, 800 - size / 2)
        assert_uniform(these["speed"] * 60, slowest * scale, fastest * scale)


def test_the_timer_terminates_the_round():
    game = standing()
    game.play(frames=3599)
    assert not game.terminated
    assert not game.info["is_success"]
    game.play()
    assert (game.terminated, game.truncated) == (True, False)


@pytest.mark.parametrize(("short_by", "pleased"), [(0, True), (1, False)])
def test_the_friend_wants_three_quarters_of_the_good_items(short_by, pleased):
    def finish(score):
        game, offered = standing(seed=3), 0
        for _ in range(40):
            game.play(frames=89)
            game.s.score = score
            game.s.item_count = 0
            game.play()
            offered += max(ITEMS[items(game.s)["kind"][0]][0], 0)
        return offered, game.info["is_success"]

    offered, _ = finish(0)
    assert finish(int(np.ceil(0.75 * offered)) - short_by) == (offered, pleased)


def test_the_slowest_thickest_rain_fits():
    slowest, interval = limits("collector", "fall_scale")[0], limits("collector", "item_interval")[0]
    game = standing(fall_scale=slowest, item_interval=interval)
    s, most = game.s, 0
    while not game.terminated:
        s["items"]["speed"], s["items"]["x"] = 20 / 60 * slowest, 100
        game.play()
        most = max(most, s.item_count)
    assert 590 / (20 / 60 * slowest) / interval - 1 <= most <= len(s["items"]) == rules.MAX_ITEMS
