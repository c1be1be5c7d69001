"""Breakout's rules, from hand-built positions."""

import math

import numpy as np
import pytest

from bench import Bench, assert_uniform, batch, everyone, extremes

PITCH = 260 / 7


def breakout(ball=None, **settings):
    """`ball` is its top left corner and its velocity."""
    game = Bench("breakout", **settings)
    if ball is not None:
        put_ball(game.s, *ball)
    return game


def put_ball(s, x, y, vx, vy):
    s.ball_x, s.ball_y, s.ball_vx, s.ball_vy = x, y, vx, vy


def velocity(s):
    return s.ball_vx, s.ball_vy


def wall(s):
    """Health by row, from the top, and column."""
    return s["health"].reshape(*s["health"].shape[:-1], 10, 8)


def strike(game, row, column):
    """Hit a brick from below."""
    put_ball(game.s, 10 + column * PITCH + 7, 40 + row * 20 + 11, 0, -2.5)
    return game.play()


def drop_on_paddle(offset, **settings):
    """Let the ball's centre meet the paddle `offset` from its centre."""
    game = breakout((150 + offset - 2.5, 579, 0, 2.5), **settings)
    game.play()
    return game


def test_field_actions_and_limit():
    game = breakout().env.game
    assert (game.size, game.actions, game.max_frames) == ((300, 600), ("NOOP", "RIGHT", "LEFT"), 18_000)


@pytest.mark.parametrize(
    ("level", "width", "speed"), [(0, 75, 180), (1, 65, 240), (2, 55, 300), (3, 45, 360)]
)
def test_the_paddle_starts_centred_moves_and_stays_on_the_field(level, width, speed):
    game = breakout((150, 400, 0, 0), difficulty=level)
    assert game.s.paddle_x == 150
    game.play("RIGHT", 10)
    assert game.s.paddle_x == pytest.approx(150 + speed / 6)
    game.play("NOOP", 5)
    assert game.s.paddle_x == pytest.approx(150 + speed / 6)
    game.play("RIGHT", 60)
    assert game.s.paddle_x == 300 - width / 2
    game.play("LEFT", 120)
    assert game.s.paddle_x == width / 2


@pytest.mark.parametrize(("level", "speed"), list(enumerate((150, 220, 300, 400))))
def test_the_serve(level, speed):
    states = batch("breakout", 2000, difficulty=level)[1]
    vx, vy = states["ball_vx"], states["ball_vy"]
    assert (states["ball_y"] == 550).all()
    assert np.hypot(vx, vy) == pytest.approx(speed / 60)
    assert_uniform(states["ball_x"], 0, 295)
    assert_uniform(np.degrees(np.arctan2(-vy, abs(vx))), 35, 65)
    assert (vx > 0).mean() == pytest.approx(0.5, abs=0.05)


def test_the_ball_flies_straight():
    game = breakout((100, 400, 1.5, -2))
    assert game.play(frames=10) == 0
    assert (game.s.ball_x, game.s.ball_y) == pytest.approx((115, 380))


@pytest.mark.parametrize(
    ("ball", "after"),
    [
        ((1, 400, -2, 1), (2, 1)),
        ((3, 400, -2, 1), (-2, 1)),
        ((294, 400, 2, 1), (-2, 1)),
        ((292, 400, 2, 1), (2, 1)),
        ((100, 1, 1, -2), (1, 2)),
        ((0.5, 0.5, -1, -2), (1, 2)),
    ],
)
def test_walls_reverse_one_axis(ball, after):
    game = breakout(ball)
    assert game.play() == 0
    assert velocity(game.s) == after


def test_each_row_takes_one_hit_more_than_the_row_below():
    assert wall(breakout().s).tolist() == [[health] * 8 for health in range(10, 0, -1)]


@pytest.mark.parametrize(("row", "column"), [(0, 0), (0, 7), (4, 3), (8, 0), (9, 7)])
@pytest.mark.parametrize(
    ("dx", "dy", "vx", "vy", "after"),
    [
        (7, 11, 0.5, -2, (0.5, 2)),  # from below
        (7, -6, 0.5, 2, (0.5, -2)),  # from above
        (-6, 2, 2, 0.5, (-2, 0.5)),  # from the left
        (21, 2, -2, 0.5, (2, 0.5)),  # from the right
        (-4.9, 11, 0, -2, (0, 2)),  # clipping each end
        (19.9, 11, 0, -2, (0, 2)),
        (-5.1, 11, 0, -2, None),  # missing each end
        (20.1, 11, 0, -2, None),
        (7, 12.1, 0, -2, None),  # not there yet
        (7, -7.1, 0, 2, None),
    ],
)
def test_a_brick_is_20_by_10_and_reverses_the_axis_of_contact(row, column, dx, dy, vx, vy, after):
    game = breakout((10 + column * PITCH + dx, 40 + row * 20 + dy, vx, vy))
    expected = wall(game.s).copy()
    expected[row, column] -= after is not None
    assert game.play() == (after is not None)
    assert velocity(game.s) == (after or (vx, vy))
    assert (wall(game.s) == expected).all()


@pytest.mark.parametrize("ball", [(36, 240, 0, -2), (0, 52.5, 2, 0)], ids=["columns", "rows"])
def test_the_ball_fits_between_bricks(ball):
    game = breakout(ball)
    assert game.play(frames=110) == 0
    assert velocity(game.s) == ball[2:]


def test_a_brick_scores_only_when_destroyed_and_then_lets_the_ball_through():
    game = breakout()
    assert [(strike(game, 7, 2), game.score) for _ in range(4)] == [(1, 0), (1, 0), (1, 30), (0, 30)]
    assert velocity(game.s) == (0, -2.5)


def test_clearing_the_wall_scores_4400_and_ends_the_game():
    game = breakout()
    for row in range(10):
        for column in range(8):
            for _ in range(10 - row):
                assert not game.terminated
                assert strike(game, row, column) == 1
    assert (game.score, game.terminated, game.truncated) == (4400, True, False)


@pytest.mark.parametrize(
    ("offset", "degrees"), [(0, 0), (18.75, 30), (-18.75, -30), (37.5, 60), (-37.5, -60), (39.9, 60)]
)
def test_the_paddle_steers_in_proportion(offset, degrees):
    angle = math.radians(degrees)
    assert velocity(drop_on_paddle(offset).s) == pytest.approx(
        (2.5 * math.sin(angle), -2.5 * math.cos(angle))
    )


@pytest.mark.parametrize(("level", "width"), list(enumerate((75, 65, 55, 45))))
@pytest.mark.parametrize("side", [-1, 1])
def test_the_paddle_has_the_levels_width(level, width, side):
    assert drop_on_paddle(side * (width / 2 + 2.4), difficulty=level).s.ball_vy < 0
    assert drop_on_paddle(side * (width / 2 + 2.6), difficulty=level).s.ball_vy > 0


def test_the_paddle_is_15_high():
    game = breakout((148, 577.4, 0, 2.5))
    game.play()
    assert game.s.ball_vy > 0
    game.play()
    assert game.s.ball_vy < 0


def test_no_steering_is_a_mirror_bounce():
    game = breakout((170, 579, 1.5, 2), steering=0)
    game.play()
    assert velocity(game.s) == (1.5, -2)


def test_the_paddle_cannot_reach_a_ball_below_the_field():
    game = breakout((189, 599, 0, 2.5))
    assert game.play("RIGHT") == -1


def test_three_balls():
    game = breakout()
    for lost in (1, 2, 3):
        put_ball(game.s, 10, 595, 0, 2)
        assert game.play(frames=2) == 0
        assert game.play() == -1
        assert (game.terminated, game.score) == (lost == 3, 0)
        if lost < 3:
            assert game.s.ball_y == 550
            assert game.s.ball_vy < 0


def test_the_ball_never_tunnels_sticks_or_changes_speed():
    count, rng = 48, np.random.default_rng(0)
    envs, states = batch("breakout", count)
    envs.reset(seed=0, options=extremes("breakout", count, rng))
    left, top = 10 + PITCH * np.arange(8), 40 + 20 * np.arange(10)
    hits = np.zeros(count)

    def inside_a_brick(x, y, health):
        across = (x[:, None] + 5 > left + 1e-9) & (x[:, None] < left + 20 - 1e-9)
        down = (y[:, None] + 5 > top) & (y[:, None] < top + 10)
        return (down[:, :, None] & across[:, None, :] & (health > 0)).any()

    for _ in range(3000):
        states["paddle_x"] = states["ball_x"] + 2.5 + rng.uniform(-8, 8, count)
        before = states.copy()
        hits += envs.step(everyone("NOOP", count))[1].clip(0)
        x, y, speed = states["ball_x"], states["ball_y"], states["params"]["ball_speed"] / 60
        assert ((x >= 0) & (x <= 295) & (y >= 0) & (y <= 610)).all()
        assert np.allclose(np.hypot(states["ball_vx"], states["ball_vy"]), speed)
        assert (abs(states["ball_vy"]) > 0.25 * speed).all()
        assert not inside_a_brick(x, y, wall(states))
        served = (states["balls_left"] != before["balls_left"]) | (states["frame"] == 0)
        assert (
            abs(y - before["ball_y"])[~served] < 15
        ).all()  # too short a step to clear a brick or the paddle
    assert (hits > 0).all()
