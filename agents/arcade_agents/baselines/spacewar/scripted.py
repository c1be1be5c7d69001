"""Lead the target and dodge: gather speed across the rival's line of fire, then turn and shoot.

A shot that is still about to hit is shot down. Angles are in radians to the right of the ship's heading.
"""

import math

from arcade_envs.games.spacewar import observation as see
from arcade_envs.games.spacewar import rules
from arcade_envs.games.spacewar.opponent import lead_point
from arcade_envs.kit import Controls, Observation, State, compiled

TURN = math.radians(rules.TURN_DEGREES)
FIRING_RANGE, FIRING_MISS = 490.0, 17.0  # px
CLOSING_RANGE = 480.0
CROSSING_RANGE = 335.0  # beyond it there is time to gather speed
CROSSING_SPEED = 0.67  # of top speed
CROSSING_ANGLE = 1.38
THRUST_ANGLE = 0.5
PARRY_RANGE, PARRY_MISS = 58.0, 11.0
LEAD = 0.83  # the share of its present speed that the rival is expected to keep


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    distance = obs[see.RIVAL_DISTANCE] * 2 * rules.ARENA_RADIUS
    aim = lead_angle(obs, s, distance)
    course, thrust = aim, distance > CLOSING_RANGE
    if distance > CROSSING_RANGE and math.hypot(obs[see.SPEED_AHEAD], obs[see.SPEED_RIGHT]) < CROSSING_SPEED:
        course, thrust = aim - math.copysign(CROSSING_ANGLE, aim), True
    thrust = thrust and abs(course) < THRUST_ANGLE

    for shot in range(see.SHOTS_SEEN):
        away, miss = (1 - obs[see.NEAR + shot]) * rules.ARENA_RADIUS, obs[see.MISS + shot] * see.MISS_SCALE
        if away < PARRY_RANGE and abs(miss) < PARRY_MISS:
            course = aim = math.atan2(obs[see.RIGHT + shot], obs[see.AHEAD + shot])
            thrust = False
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
    speed = obs[see.RIVAL_SPEED_AHEAD] * LEAD, obs[see.RIVAL_SPEED_RIGHT] * LEAD
    star = obs[see.STAR_AHEAD] * rules.ARENA_RADIUS, obs[see.STAR_RIGHT] * rules.ARENA_RADIUS
    ahead, right = lead_point(s, rival, speed, star, s.params.star_pull)
    return math.atan2(right, ahead)
