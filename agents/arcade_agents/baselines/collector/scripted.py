"""Plan a route by value: head for the first treat of the best route, and sidestep boots on the way."""

import numpy as np

from arcade_envs.games.collector import observation as see
from arcade_envs.games.collector import rules
from arcade_envs.kit import Controls, Observation, State, compiled

TOP_SPEED = 4.0  # px a frame
REACH = 35.0  # px between centres at which any item is surely caught
SLACK = 8.0  # frames lost in starting or turning round
JUMP_REACH = 100.0  # px above its head that the player can count on
PATIENCE = 0.0005  # the share of a treat's value that a frame's delay costs
LOOK_AHEAD = 40  # frames
POINTS_A_PIXEL = 0.02  # the cost of ending a move far from the target
SMALLEST = rules.SIZES.min()
NO_ITEM = -1


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    slot = first_stop(obs)
    target = rules.WIDTH / 2 + (0.0 if slot == NO_ITEM else obs[see.DX + slot] * see.DX_SCALE)
    best_worth, best = -np.inf, Controls(0.0, 0.0, False)
    for y in (0.0, -1.0):
        for x in (0.0, -1.0, 1.0):
            for hold in (frameskip, LOOK_AHEAD // 2):
                worth = worth_of_move(obs, s, Controls(x, y, False), hold, target)
                if worth > best_worth:
                    best_worth, best = worth, Controls(x, y, False)
    return best


@compiled
def first_stop(obs: Observation) -> int:
    """The slot of the first treat on the most valuable route of up to three."""
    best_worth, best = 0.0, NO_ITEM
    coast = obs[see.VX] * see.VX_SCALE * SLACK
    for first in range(see.GOOD_SEEN):
        worth_1, x_1, time_1 = visit(obs, first, coast, 0.0)
        for second in range(see.GOOD_SEEN if worth_1 else 0):
            worth_2, x_2, time_2 = visit(obs, second, x_1, time_1) if second != first else (0.0, x_1, time_1)
            for third in range(see.GOOD_SEEN):
                worth_3 = visit(obs, third, x_2, time_2)[0] if first != third != second else 0.0
                if worth_1 + worth_2 + worth_3 > best_worth:
                    best_worth, best = worth_1 + worth_2 + worth_3, first
    return best


@compiled
def visit(obs: Observation, slot: int, x: float, time: float) -> tuple[float, float, float]:
    """What fetching a treat from `x` at `time` is worth, and where and when that leaves the player."""
    if obs[see.VALUE + slot] <= 0:
        return 0.0, x, time
    dx = rules.shortest_way(obs[see.DX + slot] * see.DX_SCALE - x)
    run = max(abs(dx) - REACH, 0.0)
    bottom, speed = obs[see.DROP + slot] * see.Y_SCALE, obs[see.SPEED + slot] * see.SPEED_SCALE
    in_reach = (rules.FLOOR_Y - JUMP_REACH - bottom) / speed
    gone = min((see.FEET_Y + SMALLEST - bottom) / speed, obs[see.TIME_LEFT] * rules.ROUND_FRAMES)
    caught = max(time + run / TOP_SPEED + (SLACK if run else 0.0), in_reach)
    if caught > gone:
        return 0.0, x, time
    return obs[see.VALUE + slot] / (1 + PATIENCE * caught), x + np.sign(dx) * run, caught


@compiled
def worth_of_move(obs: Observation, s: State, move: Controls, hold: int, target: float) -> float:
    """Make `move` for `hold` frames and then run for the target: the points won, and sooner is better."""
    draw(obs, s)
    worth = 0.0
    for frame in range(LOOK_AHEAD):
        dx = rules.shortest_way(target - s.x - s.vx * SLACK)
        s.frame += 1
        reward = rules.tick(s, move if frame < hold else Controls(np.sign(dx), 0.0, False))
        points = reward * rules.POINTS_PER_REWARD
        worth += points * (1 - frame / (4 * LOOK_AHEAD)) - POINTS_A_PIXEL * abs(dx) / LOOK_AHEAD
    return worth


@compiled
def draw(obs: Observation, s: State) -> None:
    """Sketch the player in the middle of the field, with the items that it could soon touch."""
    s.x, s.y = rules.WIDTH / 2, rules.FLOOR_Y - obs[see.JUMP_HEIGHT] * see.HEIGHT_SCALE
    s.vx, s.vy = obs[see.VX] * see.VX_SCALE, obs[see.VY] * see.VY_SCALE
    s.frame = s.next_item_frame = s.item_count = 0
    for slot in range(see.SEEN):
        dx = obs[see.DX + slot] * see.DX_SCALE
        near = abs(dx) < TOP_SPEED * LOOK_AHEAD + 2 * REACH
        if obs[see.VALUE + slot] != 0 and near and s.item_count < len(s.items):
            item = s.items[s.item_count]
            item.kind = kind_worth(round(obs[see.VALUE + slot] * see.VALUE_SCALE))
            item.x, item.y = s.x + dx, obs[see.DROP + slot] * see.Y_SCALE - rules.SIZES[item.kind]
            item.speed = obs[see.SPEED + slot] * see.SPEED_SCALE
            s.item_count += 1


@compiled
def kind_worth(value: int) -> int:
    kind = len(rules.VALUES) - 1
    while kind > 0 and rules.VALUES[kind] != value:
        kind -= 1
    return kind
