"""The built-in pilots, one for each difficulty. They use the same stick and button as a player.

After a random opening, pilot 0 points straight at its rival, and pilot 1 leads the target and charges.
Pilot 2 keeps its distance and sidesteps shots. Pilot 3 allows for the star's pull and shoots shots down.
"""

import math
from typing import NamedTuple

from arcade_envs.games.spacewar.observation import pass_by, seen_from
from arcade_envs.games.spacewar.rules import SHOT_SIZE, TURN_DEGREES, direction
from arcade_envs.kit import Controls, State, compiled, cos_sin, length

Vector = tuple[float, float]

OPENING_FRAMES = 30
FIRING_RANGE = 375.0
CALM_SHOTS = 2  # more of the player's shots than this make the first pilot thrust
AIM_COS, AIM_SIN = cos_sin(float(TURN_DEGREES))
HALF_TURN_COS, HALF_TURN_SIN = cos_sin(TURN_DEGREES / 2)

CAUTIOUS_LEAD = 0.5  # the share of the rival's present speed that a pilot expects it to keep
CHARGING_RANGE, SNIPING_RANGE = 410.0, 450.0  # a pilot closes in while its rival is farther than this
FIRING_MISS = 20.0  # px
STAR_CORE = 50.0  # px; nearer than this, the star bends a path too sharply to allow for


class Threat(NamedTuple):
    """The shots that a pilot reacts to."""

    soonest: float  # frames until the shot arrives
    latest: float
    miss: float  # px; it will pass nearer than this
    grace: float  # frames; it counts even if it will burn out this long before it arrives


SIDESTEP = Threat(
    soonest=30.0, latest=70.0, miss=20.0, grace=20.0
)  # any sooner, and the ship cannot get clear
PARRY = Threat(soonest=0.0, latest=55.0, miss=9.0, grace=9.0)
NO_SHOT = -1


@compiled
def opponent(s: State, seat: int) -> Controls:
    ship, rival = s.ships[seat], s.ships[1 - seat]
    if s.difficulty <= 1 and s.frame <= OPENING_FRAMES:
        turning = s.frame <= abs(ship.opening_turns)
        return Controls((1.0 if ship.opening_turns > 0 else -1.0) if turning else 0.0, -1.0, False)
    if s.difficulty == 0:
        return chase(ship, rival)
    if s.difficulty == 1:
        return attack(s, ship, rival, CAUTIOUS_LEAD, 0.0, CHARGING_RANGE)
    if s.difficulty == 2:
        return sidestep(s, ship, rival, attack(s, ship, rival, CAUTIOUS_LEAD, 0.0, SNIPING_RANGE))
    return parry(s, ship, rival, attack(s, ship, rival, 1.0, s.params.star_pull, SNIPING_RANGE))


@compiled
def chase(ship: State, rival: State) -> Controls:
    """Point straight at the rival and fire."""
    dx, dy = rival.x - ship.x, rival.y - ship.y
    ahead, right = seen_from(ship, dx, dy, 1.0)
    aimed = abs(right) * AIM_COS <= ahead * AIM_SIN
    near = dx * dx + dy * dy < FIRING_RANGE**2
    thrust = (aimed and not near) or rival.shot_count > CALM_SHOTS
    return Controls(turn_towards(ahead, right), -1.0 if thrust else 0.0, aimed and near)


@compiled
def attack(s: State, ship: State, rival: State, lead: float, pull: float, closing_range: float) -> Controls:
    """Fire at where the rival will be if it keeps `lead` of its speed and the star has this `pull`."""
    dx, dy = rival.x - ship.x, rival.y - ship.y
    x, y = lead_point(s, (dx, dy), (lead * rival.vx, lead * rival.vy), (-ship.x, -ship.y), pull)
    ahead, right = seen_from(ship, x, y, 1.0)
    distance = length(dx, dy)
    thrust = ahead > abs(right) and distance > closing_range
    fire = ahead > 0 and abs(right) < FIRING_MISS and distance < SNIPING_RANGE
    return Controls(turn_towards(ahead, right), -1.0 if thrust else 0.0, fire)


@compiled
def lead_point(s: State, target: Vector, speed: Vector, star: Vector, pull: float) -> Vector:
    """Where a coasting target will be when a shot reaches it. Places are measured from the gun."""
    (x, y), (vx, vy) = target, speed
    squared = x * x + y * y
    distance = math.sqrt(squared)
    frames = squared / max(s.params.shot_speed * distance - (x * vx + y * vy), distance / 2, 1.0)
    to_star_x, to_star_y = star[0] - x, star[1] - y
    radius = max(length(to_star_x, to_star_y), STAR_CORE)
    fall = pull * frames * frames / (2 * radius * radius * radius) if pull else 0.0
    return x + vx * frames + to_star_x * fall, y + vy * frames + to_star_y * fall


@compiled
def sidestep(s: State, ship: State, rival: State, otherwise: Controls) -> Controls:
    """Thrust across the path of a shot that is coming close, to the side that the ship is already on."""
    index, miss = first_threat(s, ship, rival, SIDESTEP)
    if index == NO_SHOT:
        return otherwise
    cos, sin = direction(rival.shots[index])
    ahead, right = seen_from(ship, -sin, cos, 1.0 if miss > 0 else -1.0)
    return Controls(turn_towards(ahead, right), -1.0 if 3 * ahead > abs(right) else 0.0, otherwise.fire)


@compiled
def parry(s: State, ship: State, rival: State, otherwise: Controls) -> Controls:
    """Turn on a shot that is about to hit, and shoot it down."""
    index, _ = first_threat(s, ship, rival, PARRY)
    if index == NO_SHOT:
        return otherwise
    ahead, right = seen_from(ship, rival.shots[index].x - ship.x, rival.shots[index].y - ship.y, 1.0)
    return Controls(turn_towards(ahead, right), 0.0, ahead > 0 and abs(right) < SHOT_SIZE[1])


@compiled
def first_threat(s: State, ship: State, rival: State, threat: Threat) -> tuple[int, float]:
    """The oldest shot that is such a threat, and by how much it will miss."""
    for index in range(rival.shot_count):
        frames, miss = pass_by(s, rival.shots[index], ship)
        lasts = s.frame + frames < rival.shots[index].last_frame + threat.grace
        if threat.soonest < frames < threat.latest and abs(miss) < threat.miss and lasts:
            return index, miss
    return NO_SHOT, 0.0


@compiled
def turn_towards(ahead: float, right: float) -> float:
    on_line = abs(right) * HALF_TURN_COS <= ahead * HALF_TURN_SIN
    return 0.0 if on_line else 1.0 if right > 0 else -1.0
