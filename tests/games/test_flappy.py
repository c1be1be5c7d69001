"""Flappy's rules, from hand-built positions."""

import numpy as np
import pytest

from arcade_envs.games.flappy import rules
from bench import Bench, assert_uniform, batch, everyone, limits


def flappy(y=None, vy=0.0, **settings):
    game = Bench("flappy", **settings)
    if y is not None:
        game.s.y, game.s.vy = y, vy
    return game


def pipes(s):
    """(left edge, top of the opening) of each pair on the field."""
    made = [(rules.pipe_x(s, pipe), pipe) for pipe in range(s.pipes_made)]
    return [(left, rules.opening_top(s, pipe)) for left, pipe in made if left > -20]


def hover(game, frames, y=None):
    """Pin the bird at `y`, or in the middle of the next opening."""
    reward = 0.0
    s = game.s
    for _ in range(frames):
        s.y = rules.opening_top(s, s.next_pipe) + s.params.opening / 2 if y is None else y
        s.vy = -s.params.gravity
        reward += game.play()
        if game.terminated or game.truncated:
            break
    return reward


def dies_beside_pipe(left, y, top=150, **settings):
    """Whether a bird at height `y` dies on the frame when the first pair's left edge reaches `left`."""
    game = flappy(pipe_interval=600, **settings)
    game.s.opening_tops[0], game.s.frame = top, 360 - left - 1
    hover(game, 1, y)
    return game.terminated


def test_field_actions_and_limit():
    game = flappy().env.game
    assert (game.size, game.actions, game.max_frames) == ((350, 525), ("NOOP", "FIRE"), 18_000)


def test_the_bird_starts_at_rest_and_falls():
    game = flappy()
    assert (game.s.y, game.s.vy) == (100, 0)
    assert game.play(frames=3) == 0
    assert (game.s.y, game.s.vy) == pytest.approx((100 + 0.28 + 0.56 + 0.84, 0.84))


@pytest.mark.parametrize(("vy", "moved"), [(20, 8.28), (8, 8.28), (-20, -7.72)])
def test_speed_is_clamped_before_gravity(vy, moved):
    game = flappy(200, vy)
    game.play()
    assert game.s.y == pytest.approx(200 + moved)


@pytest.mark.parametrize("button", ["FIRE", "UP"])
@pytest.mark.parametrize(("vy", "flapped"), [(6, -5), (0, -5), (-0.99, -5), (-1, -4), (-4, -7), (-7, -8)])
def test_a_flap_sets_or_boosts_the_speed(button, vy, flapped):
    game = flappy(200, vy)
    game.play(button)
    assert (game.s.vy, game.s.y) == pytest.approx((flapped + 0.28, 200 + flapped + 0.28))


def test_only_a_fresh_press_flaps():
    game = flappy(200)
    game.play("FIRE", 10)
    assert game.s.vy == pytest.approx(-5 + 10 * 0.28)
    game.play("NOOP")
    game.play("FIRE")
    assert game.s.vy == pytest.approx(-5 + 12 * 0.28 - 3)


def test_the_observation_says_whether_fire_is_held():
    held, released = flappy(200), flappy(200)
    held.play("FIRE", 2)
    released.play("FIRE")
    released.play("NOOP")
    assert (held.s.y, held.s.vy) == (released.s.y, released.s.vy)
    assert (held.observation != released.observation).any()


@pytest.mark.parametrize("action", ["LEFT", "RIGHT", "DOWN"])
def test_other_directions_do_nothing(action):
    game = flappy()
    game.play(action)
    assert game.s.y == pytest.approx(100.28)


@pytest.mark.parametrize(("y", "dead"), [(394.9, False), (395.1, True)])
def test_the_ground_kills(y, dead):
    game = flappy()
    assert hover(game, 1, y) == -dead
    assert (game.terminated, game.truncated, game.score) == (dead, False, 0)


def test_the_ceiling_stops_the_bird_without_harm():
    game = flappy(16, -8)
    assert game.play() == 0
    assert (game.s.y, game.terminated) == (15, False)


def test_the_bird_cannot_fly_over_a_pipe():
    assert dies_beside_pipe(90, y=-100, top=30)


@pytest.mark.parametrize(("level", "interval"), list(enumerate((180, 150, 125, 100))))
def test_pipes_appear_on_time_and_move_one_pixel_a_frame(level, interval):
    game = flappy(difficulty=level)
    assert [left for left, _ in pipes(game.s)] == [360]
    hover(game, interval - 1)
    assert [left for left, _ in pipes(game.s)] == [361 - interval]
    hover(game, 1)
    assert [left for left, _ in pipes(game.s)] == [360 - interval, 360]


def test_an_opening_starts_at_one_of_ten_heights():
    tops = [pipes(s)[0][1] for s in batch("flappy", 2000)[1]]
    assert set(tops) == set(range(30, 301, 30))
    assert_uniform(tops, 15, 315)


@pytest.mark.parametrize(("level", "opening"), list(enumerate((150, 130, 110, 90))))
def test_the_opening_has_the_levels_height(level, opening):
    heights = (164.9, 165.1, 150 + opening - 15.1, 150 + opening - 14.9)
    assert [dies_beside_pipe(90, y, difficulty=level) for y in heights] == [True, False, False, True]


@pytest.mark.parametrize(
    ("left", "y", "dead"),
    [
        (116, 100, False),  # in front of the pipe's face
        (114, 100, True),
        (66, 100, True),  # the far face, 20 px on
        (64, 100, False),
        (109, 162.1, False),  # a corner 9 across and 12 up is 15 away: a box would touch, the circle does not
        (109, 161.9, True),
        (71, 287.9, False),  # the far corner of the lower pipe
        (71, 288.1, True),
    ],
)
def test_collision_is_circle_against_rectangle(left, y, dead):
    assert dies_beside_pipe(left, y) == dead


def test_a_point_comes_when_the_pipe_has_passed_the_bird():
    game = flappy()
    assert hover(game, 295) == 0  # the pipe's right edge is now level with the bird's left, at 85
    assert (hover(game, 1), game.score) == (1, 1)
    assert (hover(game, 100), game.score) == (0, 1)


@pytest.mark.parametrize(("level", "score"), [(0, 99), (3, 178)])
def test_a_perfect_episode_ends_at_the_limit(level, score):
    game = flappy(difficulty=level)
    assert hover(game, 20_000) == score
    assert (game.score, game.s.frame, game.terminated, game.truncated) == (score, 18_000, False, True)


def test_the_most_crowded_field_forgets_no_pipe():
    game = flappy(
        pipe_speed=limits("flappy", "pipe_speed")[0], pipe_interval=limits("flappy", "pipe_interval")[0]
    )
    seen = {}
    for _ in range(1500):
        hover(game, 1)
        game.s.terminated = game.terminated = False
        for left, top in pipes(game.s):
            assert seen.setdefault(round(left + game.s.frame * game.s.params.pipe_speed), top) == top
    assert len(seen) > 2 * len(game.s.opening_tops)


def test_the_course_does_not_depend_on_the_players_moves():
    envs, states = batch("flappy", 2, seed=[5, 5])
    for frame in range(200):
        states["y"] = 100
        envs.step(everyone("FIRE", 2) * np.array([0, frame % 2]))
    assert len(pipes(states[0])) == 2
    assert pipes(states[0]) == pipes(states[1])
