"""What a Spacewar pilot sees. Everything is measured from its own ship, so both seats see alike."""

from arcade_envs.games.spacewar.rules import ARENA_RADIUS, direction, squared_distance
from arcade_envs.kit import Layout, Observation, State, compiled, length, unit

SHOTS_SEEN = 3
MISS_SCALE = 40.0  # px
SHOTS_SCALE = 8

LAYOUT = Layout()
STAR_AHEAD = LAYOUT.add("star_ahead", f"the star along the ship's heading, / {ARENA_RADIUS:g} px")
STAR_RIGHT = LAYOUT.add("star_right", f"the star to the ship's right, / {ARENA_RADIUS:g} px")
SPEED_AHEAD = LAYOUT.add("speed_ahead", "own speed along the heading, / top speed")
SPEED_RIGHT = LAYOUT.add("speed_right", "own speed to the right, / top speed")
RELOAD = LAYOUT.add("reload", "the share of the reload time still to wait")
OWN_SHOTS = LAYOUT.add("own_shots", f"own shots in flight, / {SHOTS_SCALE}")
RIVAL_DISTANCE = LAYOUT.add("rival_distance", f"/ {2 * ARENA_RADIUS:g} px")
RIVAL_AHEAD = LAYOUT.add("rival_ahead", "the cosine of the rival's bearing")
RIVAL_RIGHT = LAYOUT.add("rival_right", "the sine of the rival's bearing")
RIVAL_SPEED_AHEAD = LAYOUT.add("rival_speed_ahead", "its speed along our heading, / top speed")
RIVAL_SPEED_RIGHT = LAYOUT.add("rival_speed_right", "its speed to our right, / top speed")
RIVAL_FACING_AHEAD = LAYOUT.add("rival_facing_ahead", "the cosine of its heading from ours")
RIVAL_FACING_RIGHT = LAYOUT.add("rival_facing_right", "the sine of its heading from ours")
RIVAL_RELOAD = LAYOUT.add("rival_reload", "the share of its reload time still to wait")
AIM_MISS = LAYOUT.add(
    "aim_miss", f"how far to the right of a shot fired now the rival would pass, / {MISS_SCALE:g} px"
)
NEAR = LAYOUT.add(
    "shot{}_near",
    f"the rival's approaching shots, nearest first: 1 touching, 0 at {ARENA_RADIUS:g} px or none",
    SHOTS_SEEN,
)
AHEAD = LAYOUT.add("shot{}_ahead", "the cosine of its bearing", SHOTS_SEEN)
RIGHT = LAYOUT.add("shot{}_right", "the sine of its bearing", SHOTS_SEEN)
MISS = LAYOUT.add(
    "shot{}_miss", f"how far to its right our drifting ship would pass, / {MISS_SCALE:g} px", SHOTS_SEEN
)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    ship, rival = s.ships[seat], s.ships[1 - seat]
    per_speed = 1 / s.params.max_speed
    distance = max(length(rival.x - ship.x, rival.y - ship.y), 1e-9)
    facing = direction(rival)
    out[STAR_AHEAD], out[STAR_RIGHT] = seen_from(ship, -ship.x, -ship.y, 1 / ARENA_RADIUS)
    out[SPEED_AHEAD], out[SPEED_RIGHT] = seen_from(ship, ship.vx, ship.vy, per_speed)
    out[RELOAD], out[RIVAL_RELOAD] = reload_left(s, ship), reload_left(s, rival)
    out[OWN_SHOTS] = unit(ship.shot_count / SHOTS_SCALE)
    out[RIVAL_DISTANCE] = distance * (0.5 / ARENA_RADIUS)
    out[RIVAL_AHEAD], out[RIVAL_RIGHT] = seen_from(ship, rival.x - ship.x, rival.y - ship.y, 1 / distance)
    out[RIVAL_SPEED_AHEAD], out[RIVAL_SPEED_RIGHT] = seen_from(ship, rival.vx, rival.vy, per_speed)
    out[RIVAL_FACING_AHEAD], out[RIVAL_FACING_RIGHT] = seen_from(ship, facing[0], facing[1], 1.0)
    out[AIM_MISS] = miss(s, ship, rival)

    for entry in range(NEAR, MISS + SHOTS_SEEN):
        out[entry] = 0.0
    for index in range(rival.shot_count):
        shot = rival.shots[index]
        cos, sin = direction(shot)
        dx, dy = shot.x - ship.x, shot.y - ship.y
        if dx * cos + dy * sin < 0 and squared_distance(shot, ship) < ARENA_RADIUS**2:
            distance = max(length(dx, dy), 1e-9)
            near = 1 - distance * (1 / ARENA_RADIUS)
            slot = make_room(out, near)
            if slot < SHOTS_SEEN:
                out[NEAR + slot] = near
                out[AHEAD + slot], out[RIGHT + slot] = seen_from(ship, dx, dy, 1 / distance)
                out[MISS + slot] = miss(s, shot, ship)


@compiled
def seen_from(ship: State, x: float, y: float, scale: float) -> tuple[float, float]:
    """A vector's parts ahead of the ship and to its right."""
    cos, sin = direction(ship)
    return (x * cos + y * sin) * scale, (y * cos - x * sin) * scale


@compiled
def reload_left(s: State, ship: State) -> float:
    return max(ship.loaded_frame - s.frame - 1, 0) / s.params.reload_frames


@compiled
def miss(s: State, origin: State, target: State) -> float:
    return unit(pass_by(s, origin, target)[1] * (1 / MISS_SCALE))


@compiled
def pass_by(s: State, origin: State, target: State) -> tuple[float, float]:
    """When a shot from `origin` draws level with a drifting `target`, and how far to its right that is."""
    ahead, right = seen_from(origin, target.x - origin.x, target.y - origin.y, 1.0)
    away, sideways = seen_from(origin, target.vx, target.vy, 1.0)
    frames = ahead / max(s.params.shot_speed - away, 0.1)
    return frames, right + sideways * abs(frames)


@compiled
def make_room(out: Observation, near: float) -> int:
    """Shift farther shots down the list, and return the slot for one that is this `near`."""
    slot = SHOTS_SEEN
    while slot > 0 and out[NEAR + slot - 1] < near:
        slot -= 1
        if slot + 1 < SHOTS_SEEN:
            for column in (NEAR, AHEAD, RIGHT, MISS):
                out[column + slot + 1] = out[column + slot]
    return slot
