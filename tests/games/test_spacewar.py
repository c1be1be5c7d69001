"""Spacewar's rules and its first opponent, from hand-built positions. Places are measured from the star."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcade_envs.core.controller import ACTIONS
from arcade_envs.games.spacewar import rules
from bench import Bench, assert_uniform, batch, everyone, extremes, limits

START = 45  # degrees clockwise from east; every heading is this plus a multiple of 4


def heading(degrees):
    assert (degrees - START) % 4 == 0
    return (degrees - START) // 4 % 90


def degrees(body):
    return (START + 4 * body["heading"].astype(int)) % 360


def polar(distance, angle, origin=(0, 0)):
    angle = math.radians(angle)
    return origin[0] + distance * math.cos(angle), origin[1] + distance * math.sin(angle)


def put_ship(s, seat, place, facing=START, velocity=(0, 0)):
    ship = s.ships[seat]
    (ship.x, ship.y), (ship.vx, ship.vy), ship.heading = place, velocity, heading(facing)
    return ship


def put_shot(s, seat, arrives_at, facing=START):
    """A shot that reaches a place on the next frame."""
    rules.add_shot(s, s.ships[seat], *polar(-2, facing, arrives_at), heading(facing))


def place(body):
    return body.x, body.y


def shots(ship):
    return [place(shot) for shot in ship.shots[: ship.shot_count]]


class Duel(Bench):
    """Both ships far apart and at rest, with no pull unless asked for."""

    def __init__(self, **settings):
        super().__init__("spacewar", **{"star_pull": 0, **settings})
        self.ships = put_ship(self.s, 0, (-150, 150)), put_ship(self.s, 1, (150, -150))

    def fly(self, seat, action="NOOP", frames=1):
        """Play one seat while the other idles, and return that seat's reward."""
        if seat:
            return -self.play("NOOP", frames, rival=action)
        return self.play(action, frames, rival="NOOP")


seats = pytest.mark.parametrize("seat", [0, 1])


def test_field_actions_and_limit():
    game = Duel().env.game
    assert (game.size, game.max_frames, len(game.actions)) == ((600, 600), 3600, 12)
    assert not any("DOWN" in action for action in game.actions)


@pytest.mark.parametrize(("seat", "corner", "facing"), [(0, 150 - 300, 45), (1, 450 - 300, 225)])
def test_ships_start_near_their_corners_facing_each_other(seat, corner, facing):
    ships = batch("spacewar", 2000)[1]["ships"][:, seat]
    dx, dy = ships["x"] - corner, ships["y"] - corner
    assert 19 < np.hypot(dx, dy).max() <= 20
    assert_uniform(np.arctan2(dy, dx), -np.pi, np.pi)
    assert set(degrees(ships) - facing) == set(range(-20, 21, 4))
    assert not ships["vx"].any()
    assert not ships["vy"].any()


@seats
@pytest.mark.parametrize(("action", "turn"), [("RIGHT", 4), ("LEFT", -4), ("DOWN", 0)])
def test_turning(seat, action, turn):
    game = Duel()
    for frame in range(1, 100):
        game.fly(seat, action)
        assert rules.direction(game.ships[seat]) == pytest.approx(polar(1, START + turn * frame))
    assert (game.ships[seat].vx, game.ships[seat].vy) == (0, 0)


@seats
def test_thrust_coasting_and_the_speed_cap(seat):
    game = Duel()
    ship = put_ship(game.s, seat, (-200, 50), facing=13)
    game.fly(seat, "UP", 10)
    assert (ship.vx, ship.vy) == pytest.approx(polar(0.1, 13))
    game.fly(seat, "NOOP", 10)
    assert place(ship) == pytest.approx(polar(0.55 + 1, 13, (-200, 50)))
    game.fly(seat, "UP", 150)
    assert (ship.vx, ship.vy) == pytest.approx(polar(1, 13))


@pytest.mark.parametrize(("distance", "pull"), [(200, 50 / 200**2), (100, 0.005), (20, 0.125)])
def test_the_star_pulls_with_the_inverse_square(distance, pull):
    game = Bench("spacewar")
    ship = put_ship(game.s, 0, polar(distance, 110))
    game.play(rival="NOOP")
    assert (ship.vx, ship.vy) == pytest.approx(polar(-pull, 110))


def test_the_pull_is_at_most_one():
    game = Duel(star_pull=500, max_speed=3)
    ship = put_ship(game.s, 0, (15, 0))
    game.fly(0)
    assert (ship.vx, ship.vy) == pytest.approx((-1, 0))


@seats
def test_the_star_throws_a_ship_to_the_rim_at_rest(seat):
    envs, states = batch("spacewar", 1001, params={"star_pull": 0})
    ships = states["ships"][:, seat]
    ships["x"], ships["y"], ships["vx"] = 12.4, 0, -0.5
    ships["x"][0] = 12.6
    envs.step(everyone("NOOP", 1001))
    assert ships["x"][0] == pytest.approx(12.1, abs=0.02)
    ships = ships[1:]
    assert np.hypot(ships["x"], ships["y"]) == pytest.approx(290)
    assert not ships["vx"].any()
    assert not ships["vy"].any()
    assert_uniform(np.arctan2(ships["y"], ships["x"]), -np.pi, np.pi)
    assert_uniform(degrees(ships), 0, 360)


@seats
def test_the_rim_sends_ships_and_shots_to_the_opposite_side(seat):
    game = Duel()
    ship = put_ship(game.s, seat, polar(299.2, 17), velocity=polar(0.5, 17))
    put_shot(game.s, seat, polar(299, 81), facing=81)
    game.fly(seat)
    assert (*place(ship), *shots(ship)[0]) == pytest.approx((*polar(299.7, 17), *polar(299, 81)))
    game.fly(seat)
    assert (*place(ship), *shots(ship)[0]) == pytest.approx((*polar(-290, 17), *polar(-290, 81)))
    assert (ship.vx, ship.vy) == pytest.approx(polar(0.5, 17))
    game.fly(seat)
    assert shots(ship)[0] == pytest.approx(polar(-288, 81))


@seats
def test_a_shot_leaves_the_nose_ignores_the_star_and_flies_250_px(seat):
    game = Duel(star_pull=50)
    ship = put_ship(game.s, seat, (-100, -95), velocity=(-0.5, 0))
    game.fly(seat, "FIRE")
    assert shots(ship)[0] == pytest.approx(polar(8 + 2, START, (-100, -95)))
    game.fly(seat, frames=124)
    assert shots(ship)[0] == pytest.approx(polar(8 + 250, START, (-100, -95)))
    game.fly(seat)
    assert shots(ship) == []


@seats
def test_fire_repeats_every_18_frames(seat):
    game = Duel()
    for frame in range(60):
        game.fly(seat, "FIRE")
        assert len(shots(game.ships[seat])) == frame // 18 + 1


@seats
@pytest.mark.parametrize(("margin", "hit"), [(-0.05, True), (0.05, False)])
@pytest.mark.parametrize(("reach", "bearing"), [(8 + 1, 0), (8 + 1, 180), (4 + 3, 90), (4 + 3, 270)])
def test_a_shot_destroys_the_other_ship(seat, margin, hit, reach, bearing):
    game = Duel()
    put_shot(game.s, seat, polar(reach + margin, START + bearing, place(game.ships[1 - seat])))
    assert (game.fly(seat), game.terminated, game.truncated) == (hit, hit, False)
    assert game.score == hit * (-1 if seat else 1)


@seats
def test_a_side_cannot_harm_itself(seat):
    game = Duel()
    for _ in range(2):
        put_shot(game.s, seat, place(game.ships[seat]))
    assert (game.fly(seat), game.terminated, len(shots(game.ships[seat]))) == (0, False, 2)


@pytest.mark.parametrize(("margin", "left"), [(-0.05, 0), (0.05, 1)])
@pytest.mark.parametrize(("reach", "bearing"), [(2, 0), (6, 90)])
def test_two_shots_cancel(margin, left, reach, bearing):
    game = Duel()
    put_shot(game.s, 0, (-100, -100))
    put_shot(game.s, 0, (100, 100))
    put_shot(game.s, 1, polar(reach + margin, START + bearing, (100, 100)), facing=START + 180)
    assert (game.fly(0), game.terminated) == (0, False)
    assert [len(shots(ship)) for ship in game.ships] == [1 + left, left]
    assert shots(game.ships[0])[0] == pytest.approx((-100, -100))


def corners(centre, facing, length, width):
    ends = [polar(side * length / 2, facing, centre) for side in (-1, 1)]
    return np.array([polar(side * width / 2, facing + 90, end) for end in ends for side in (-1, 1)])


@settings(max_examples=150)
@given(st.floats(7, 19), st.floats(0, 360), st.integers(0, 89), st.integers(0, 89))
def test_ships_are_oriented_boxes_that_destroy_each_other(distance, bearing, first, second):
    places, facings = (
        [(100, 100), polar(distance, bearing, (100, 100))],
        [START + 4 * first, START + 4 * second],
    )
    game = Duel()
    for seat in range(2):
        put_ship(game.s, seat, places[seat], facings[seat])
    axes = np.array([polar(1, facing + turn) for facing in facings for turn in (0, 90)]).T
    a, b = (corners(places[seat], facings[seat], 16, 8) @ axes for seat in range(2))
    gap = np.maximum(a.min(0) - b.max(0), b.min(0) - a.max(0)).max()
    assert (game.fly(0), game.score) == (0, 0)
    assert game.terminated == (gap < 0) or abs(gap) < 1e-9


def test_both_shot_on_one_frame_is_a_draw():
    game = Duel()
    for seat in range(2):
        put_shot(game.s, seat, place(game.ships[1 - seat]))
    assert (game.fly(0), game.score, game.terminated) == (0, 0, True)


def test_a_minute_without_a_kill_is_a_truncated_draw():
    game = Duel()
    assert game.fly(0, frames=4000) == 0
    assert (game.s.frame, game.score, game.terminated, game.truncated) == (3600, 0, False, True)


def test_the_slowest_thickest_fire_fits():
    lowest = {name: limits("spacewar", name)[0] for name in ("shot_speed", "reload_frames")}
    game = Duel(shot_range=limits("spacewar", "shot_range")[1], **lowest)
    for _ in range(800):
        game.fly(0, "FIRE")
        assert game.ships[0].shot_count < len(
            game.ships[0].shots
        )  # a new shot goes in before an old one goes
    assert game.s.frame == 800


class Script:
    """A second seat that plays whatever it is told."""

    actions = None

    def predict(self, observations):
        return self.actions, None


def duels(count, seed, rng):
    """Two equal batches with mixed parameters, each with its states and its second seat."""
    options, made = extremes("spacewar", count, rng), []
    for rival in (Script(), Script()):
        envs, states = batch("spacewar", count, opponent=rival)
        envs.reset(seed=seed, options=options)
        made.append((envs, states, rival))
    return made


@settings(max_examples=2)
@given(st.integers(0, 2**32))
def test_neither_seat_has_any_edge(seed):
    """With the seats swapped and the arena turned half round, each pilot sees and scores exactly the same."""
    count, rng = 256, np.random.default_rng(seed)
    (envs, states, rival), (swapped, swapped_states, swapped_rival) = duels(count, seed, rng)
    ships = swapped_states["ships"]
    ships[...] = states["ships"][:, ::-1]
    for field in ("x", "y"):
        ships[field] *= -1
    ships["heading"] = (ships["heading"] + 45) % 90
    same, decided = np.ones(count, bool), 0
    for frame in range(1200):
        if frame % 11 == 0:
            swapped_rival.actions, rival.actions = rng.integers(len(ACTIONS), size=(2, count))
        near_star = np.hypot(ships["x"], ships["y"]).min(axis=1) < 12 + 3
        same &= ~near_star  # the star's throw is random
        _, rewards, ended, _, _ = envs.step(swapped_rival.actions)
        seen, swapped_rewards, swapped_ended, _, _ = swapped.step(rival.actions)
        assert np.array_equal(rewards[same], -swapped_rewards[same])
        assert np.array_equal(ended[same], swapped_ended[same])
        assert np.array_equal(envs.unwrapped.engine.observe(1)[same], seen[same])
        decided += np.count_nonzero(rewards[same])
        same &= ~ended
    assert decided > 5


def opponent_move(distance, off_aim, player_shots=0):
    """The turn, thrust and fire of level 0 with the player `off_aim` degrees to its right."""
    game = Duel()
    game.s.frame = 100
    pilot = put_ship(game.s, 1, (-150, -120))
    put_ship(game.s, 0, polar(distance, START + off_aim, place(pilot)))
    for _ in range(player_shots):
        put_shot(game.s, 0, (-200, 150))
    game.play()
    return degrees(pilot) - START, math.hypot(pilot.vx, pilot.vy) > 0, len(shots(pilot)) == 1


@pytest.mark.parametrize(
    ("distance", "off_aim", "player_shots", "move"),
    [
        (100, 30, 0, (4, False, False)),
        (100, -170, 0, (-4, False, False)),
        (400, 30, 0, (4, False, False)),
        (374, 0, 0, (0, False, True)),
        (376, 0, 0, (0, True, False)),
        (300, 3.9, 0, (4, False, True)),
        (300, -4.1, 0, (-4, False, False)),
        (100, 30, 2, (4, False, False)),
        (100, 30, 3, (4, True, False)),
    ],
)
def test_the_first_opponent_turns_fires_and_thrusts(distance, off_aim, player_shots, move):
    assert opponent_move(distance, off_aim, player_shots) == move


def test_the_first_opponent_opens_with_a_random_turn_under_thrust():
    envs, states = batch("spacewar", 1000)
    pilots = states["ships"][:, 1]
    before = degrees(pilots)
    for _ in range(30):
        envs.step(everyone("NOOP", 1000))
        assert pilots["thrusting"].all()
    assert not pilots["shot_count"].any()
    assert_uniform(degrees(pilots) - before, -90, 90)
    envs.step(everyone("NOOP", 1000))
    assert pilots["thrusting"].mean() < 0.5
