"""What to say when a game ends."""

from typing import NamedTuple

from arcade_envs.core.events import Event
from arcade_envs.core.game import Game, State
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.match import events_now
from arcade_envs.play.scenes.lobby import Rival


class Verdict(NamedTuple):
    heading: str
    colour: ui.Colour
    lines: tuple[str, ...] = ()
    picture: pygame.Surface | None = None
    happy: bool = False


def verdict_on(game: Game, state: State, rival: Rival, painter: Painter) -> Verdict:
    score = int(state.score)
    if game.seats == 2:
        if score == 0:
            return Verdict(
                "DRAW", ui.BLUE, ("Time ran out." if state.truncated else "You went down together.",)
            )
        if rival.is_person:
            return Verdict(f"PLAYER {1 if score > 0 else 2} WINS", ui.GOLD, happy=True)
        return Verdict("YOU WIN", ui.GOLD, happy=True) if score > 0 else Verdict("YOU LOSE", ui.RED)
    line = f"Score {score:,}"
    if game.has_success and game.look.endings:
        picture = painter.sprite(game.look.endings[int(state.success)])
        if state.success:
            return Verdict("DELIGHTED!", ui.GOLD, (line, "Your friend could not be happier."), picture, True)
        return Verdict("NOT ENOUGH", ui.BLUE, (line, "Your friend had hoped for more."), picture)
    if state.truncated:
        return Verdict("TIME'S UP", ui.GOLD, (line,), happy=not game.has_success)
    last_events = events_now(state)
    cleared = Event.KILL in last_events and Event.DEATH not in last_events  # it ended on the last target
    if state.success if game.has_success else cleared:
        return Verdict("WELL DONE", ui.GOLD, (line,), happy=True)
    return Verdict("GAME OVER", ui.RED, (line,))
