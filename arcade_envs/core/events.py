"""Things that happened, noted by the rules for explosions and sounds to follow."""

from enum import IntEnum

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import State


class Event(IntEnum):
    SHOT = 1
    KILL = 2
    HIT = 3
    BOUNCE = 4
    FLAP = 5
    JUMP = 6
    POINT = 7
    PENALTY = 8
    SERVE = 9
    WARP = 10
    DEATH = 11


@compiled
def note(s: State, kind: Event, x: float, y: float, detail: int = 0) -> None:
    """Note an event at a point on the field. It replaces the oldest in the ring."""
    event = s.events[s.event_count % len(s.events)]
    event.frame = s.frame
    event.kind = kind.value
    event.detail = detail
    event.x = int(x)
    event.y = int(y)
    s.event_count += 1


@compiled
def events_kept(s: State) -> int:
    """How many of `s.events`, from the first, belong to this episode."""
    return min(s.event_count, len(s.events))
