"""A damaged state is refused, or is safe to play and draw. A sound one is always taken."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest

from arcade_envs import game_names, kit, load_game
from arcade_envs.engine.records import checked_records, layout_of
from arcade_envs.testing.tools import (
    actions_for,
    assert_same,
    make,
    make_batch,
    mixed_params,
    rollout,
    run_python,
)

FUZZ = """
import dataclasses, functools, sys
import numpy as np
from arcade_envs import load_game
from arcade_envs.graphics.painter import Painter
from arcade_envs.testing.tools import actions_for, make_batch

def paths(dtype, path=()):
    return [p for name in dtype.names or () for p in paths(dtype[name].base, (*path, name))] or [path]

def extremes(dtype):
    edges = dict(dtype.metadata or {}).get("range", ())
    if dtype.kind == "f":
        return [*edges, 0, -1, 1e-38, 1e4, 1e30, -1e30, np.inf, -np.inf, np.nan]
    kind = np.iinfo("u1" if dtype.kind == "b" else dtype)
    values = [*edges, 0, 1, 2, -1, 11, 100, 10**6, 2**30, kind.min, kind.max]
    return [value for value in values if kind.min <= value <= kind.max]

game, count, rng = load_game(sys.stdin.read()), 4, np.random.default_rng(0)
envs = make_batch(game, count, obs_type="rgb", frameskip=30, repeat_action_probability=0.5, num_threads=1)
envs.reset(seed=0, options={"difficulty": [0, 1, 2, 3]})
actions, painter = actions_for(envs.single_action_space, 20, count), Painter(game)
for row in actions[:13]:
    envs.step(row)
sound, taken = envs.clone_state(), []

def attempt(changes):
    records = sound.records.copy()
    for path, value in changes:
        field = functools.reduce(lambda values, name: values[name], path, records.view(game.state))
        (field.view("u1") if field.dtype == bool else field)[...] = value
    try:
        envs.restore_state(dataclasses.replace(sound, records=records))
    except ValueError:
        return False
    try:
        for step, row in enumerate(actions):
            if step in (0, 19):
                for index in (0, 3):
                    painter.paint(envs.engine.states, index, hitboxes=True)
            envs.observe()
            envs.step(row)
    except Exception as error:
        raise AssertionError(changes) from error
    return True

for path in paths(game.state):
    dtype = functools.reduce(lambda dtype, name: dtype[name].base, path, game.state)
    taken += [(path, value) for value in extremes(dtype) if attempt([(path, value)])]
assert sum(attempt([taken[i] for i in rng.choice(len(taken), 12)]) for _ in range(300)) > 30
"""


def damaged(env, path, value):
    state = env.clone_state()
    field = state.records.view(env.game.state)
    for name in path.split("."):
        field = field[name]
    (field.view("u1") if field.dtype == bool else field).flat[-1] = value
    return state


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("shooter", "enemy_count", 2**30),
        ("shooter", "bullet_count", -1),
        ("shooter", "bullet_kind", 3),
        ("shooter", "calm", np.nan),
        ("shooter", "params.reload_frames", 0),
        ("shooter", "next_params.head_start", 2**30),
        ("spacewar", "ships.shots.heading", 90),
        ("spacewar", "ships.shot_count", 1000),
        ("spacewar", "events.detail", 2),
        ("spacewar", "held.x", 1e9),
        ("collector", "items.kind", 8),
        ("collector", "items.speed", np.inf),
        ("breakout", "health", 11),
        ("breakout", "ball_x", -1e300),
        ("flappy", "pipes_made", -1),
        ("flappy", "frame", -1),
        ("flappy", "steps", 2**31 - 1),
        ("flappy", "next_difficulty", 4),
        ("flappy", "terminated", 2),
        ("flappy", "events.kind", 99),
        ("flappy", "total_reward", np.inf),
    ],
)
def test_a_value_outside_its_range_is_refused_by_name(name, path, value):
    envs = make_batch(load_game(name), 3)
    rollout(envs, 3)
    before = envs.clone_state().records
    with pytest.raises(ValueError, match=f"damaged: {path} is"):
        envs.restore_state(damaged(envs, path, value))
    assert_same(envs.clone_state().records, before)


@pytest.mark.parametrize(
    "change",
    [
        lambda records: records[:, :-1],
        lambda records: records[:, :1],
        lambda records: records[:, None],
        lambda records: records.astype(float),
        lambda records: records.tolist(),
        np.zeros_like,
    ],
)
def test_records_of_the_wrong_form_are_refused(change):
    env = make(load_game("flappy"))
    env.reset()
    state = env.clone_state()
    with pytest.raises(ValueError, match="damaged"):
        env.restore_state(dataclasses.replace(state, records=change(state.records)))


def test_an_event_from_the_future_is_refused():
    env = make(load_game("flappy"))
    env.reset()
    env.step(1)
    with pytest.raises(ValueError, match="yet to be played"):
        env.restore_state(damaged(env, "frame", 0))


def test_a_damaged_pickle_is_refused():
    env = make(load_game("shooter"))
    env.reset()
    sound, unsound = env.clone_state(), damaged(env, "enemy_count", 2**30)
    with pytest.raises(ValueError, match="enemy_count"):
        pickle.loads(pickle.dumps(env).replace(sound.records.tobytes(), unsound.records.tobytes()))


@pytest.mark.parametrize("name", game_names())
def test_no_state_that_play_can_reach_is_refused(name):
    game, count = load_game(name), 64
    envs = copy.deepcopy(
        make_batch(game, count, continuous=True, repeat_action_probability=0.3, frameskip=15)
    )
    envs.reset(seed=0, options={"params": mixed_params(game, count, np.random.default_rng(0))})
    for row in actions_for(envs.single_action_space, 300, count):
        envs.step(3 * row)
        state = envs.clone_state()
        envs.restore_state(state)
    assert_same(envs.clone_state().records, state.records)


def test_ranges_are_optional_and_leave_the_fingerprint_alone():
    params = (kit.Param("speed", 2, 1, 3, ""),)
    plain, ranged = (
        dataclasses.replace(
            load_game("flappy"), params=params, state=kit.state_dtype(params, ("lives", lives, (2,)))
        )
        for lives in ("i4", kit.within(1, 3))
    )
    assert layout_of(plain) == layout_of(ranged)
    states = np.zeros(1, plain.state)
    states["params"] = states["next_params"] = (2,)
    states["lives"] = (0, 4)
    records = states.view(np.uint8)[None]
    assert_same(checked_records(plain, layout_of(plain), records), records)
    with pytest.raises(ValueError, match="lives is 4"):
        checked_records(ranged, layout_of(ranged), records)
    states["difficulty"] = 4
    with pytest.raises(ValueError, match="difficulty is 4"):
        checked_records(plain, layout_of(plain), records)


@pytest.mark.slow
@pytest.mark.parametrize("name", game_names())
def test_any_field_at_any_extreme_is_refused_or_safe(name):
    assert run_python(FUZZ, name.encode(), NUMBA_BOUNDSCHECK="1") == b""
