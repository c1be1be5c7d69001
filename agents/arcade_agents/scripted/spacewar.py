"""Lead the target and dodge: gather speed across the rival's line of fire, then turn and shoot.

Shots that come close are shot down, or sidestepped while there is still room. Angles are in radians from
the ship's heading, positive to the right.
"""

import math

from arcade_envs.core.compiler import compiled
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import Observation, State
from arcade_envs.games.spacewar import observation as see
from arcade_envs.games.spacewar import rules
from arcade_envs.games.spacewar.opponent import lead_point

TURN = math.radians(rules.TURN_DEGREES)
FIRING_RANGE, FIRING_MISS = 450.0, 22.0  # px
CLOSING_RANGE = 475.0
CROSSING_RANGE = 360.0  # beyond it there is time to gather speed
CROSSING_SPEED = 0.75  # of top speed
CROSSING_ANGLE = 1.2
PARRY_RANGE, PARRY_MISS = 90.0, 9.0
SIDESTEP_RANGE, SIDESTEP_MISS = (65.0, 105.0), 18.0


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    distance = obs[see.RIVAL_DISTANCE] * 2 * rules.ARENA_RADIUS
    aim = lead_angle(obs, s, distance)
    course, thrust = aim, distance > CLOSING_RANGE
    if distance > CROSSING_RANGE and math.hypot(obs[see.SPEED_AHEAD], obs[see.SPEED_RIGHT]) < CROSSING_SPEED:
        course, thrust = aim - math.copysign(CROSSING_ANGLE, aim), True
    thrust &= abs(course) < math.pi / 6

    for shot in range(see.SHOTS_SEEN):
        away, miss = (1 - obs[see.NEAR + shot]) * rules.ARENA_RADIUS, obs[see.MISS + shot] * see.MISS_SCALE
        ahead, right = obs[see.AHEAD + shot], obs[see.RIGHT + shot]
        if away < PARRY_RANGE and abs(miss) < PARRY_MISS:
            course = aim = math.atan2(right, ahead)
            thrust = False
            break
        if SIDESTEP_RANGE[0] < away < SIDESTEP_RANGE[1] and abs(miss) < SIDESTEP_MISS:
            course, thrust = math.atan2(-miss * ahead, miss * right), True
            break

    # A step turns further than a ship is wide, so what counts is the heading on the frame that it fires.
    turns = min(round(obs[see.RELOAD] * s.params.reload_frames) + 1, frameskip)
    x = (
        math.copysign(1.0, course)
        if abs(course) > TURN * (turns if course == aim else frameskip) / 2
        else 0.0
    )
    fire = distance < FIRING_RANGE and abs(aim - x * TURN * turns) * distance < FIRING_MISS
    return Controls(x, -1.0 if thrust else 0.0, fire)


@compiled
def lead_angle(obs: Observation, s: State, distance: float) -> float:
    rival = obs[see.RIVAL_AHEAD] * distance, obs[see.RIVAL_RIGHT] * distance
    speed = obs[see.RIVAL_SPEED_AHEAD] * s.params.max_speed, obs[see.RIVAL_SPEED_RIGHT] * s.params.max_speed
    star = obs[see.STAR_AHEAD] * rules.ARENA_RADIUS, obs[see.STAR_RIGHT] * rules.ARENA_RADIUS
    ahead, right = lead_point(s, rival, speed, star, s.params.star_pull)
    return math.atan2(right, ahead)
