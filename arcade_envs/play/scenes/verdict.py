"""What to say when a game ends."""

from typing import NamedTuple

from arcade_envs.core.game import Game, State
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.scenes.lobby import Rival


class Verdict(NamedTuple):
    heading: str
    colour: ui.Colour
    lines: tuple[str, ...] = ()
    picture: pygame.Surface | None = None
    happy: bool = False


ALONE = {"won": ("WELL DONE", ""), "lost": ("GAME OVER", ""), "time": ("TIME'S UP", "")}
IN_A_DUEL = {
    "won": ("YOU WIN", ""),
    "lost": ("YOU LOSE", ""),
    "draw": ("DRAW", ""),
    "time": ("DRAW", "Time ran out."),
}


def verdict_on(game: Game, state: State, rival: Rival, painter: Painter) -> Verdict:
    look, score = game.look, int(state.score)
    if game.seats == 2:
        if score and rival.is_person:
            return Verdict(f"PLAYER {1 if score > 0 else 2} WINS", ui.GOLD, happy=True)
        outcome = "won" if score > 0 else "lost" if score < 0 else "time" if state.truncated else "draw"
        heading, sentence = {**IN_A_DUEL, **look.ending_text}[outcome]
        colour = {"won": ui.GOLD, "lost": ui.RED}.get(outcome, ui.BLUE)
        return Verdict(heading, colour, (sentence,), happy=score > 0)

    has_goal = bool(look.won or game.has_success)
    won = bool(look.won(state) if look.won else game.has_success and state.success)
    outcome = "won" if won else "time" if state.truncated else "lost"
    heading, sentence = {**ALONE, **look.ending_text}[outcome]
    picture = painter.sprite(look.endings[won]) if has_goal and look.endings else None
    colour = ui.GOLD if outcome != "lost" else ui.BLUE if picture else ui.RED
    survived = outcome == "time" and not has_goal
    return Verdict(heading, colour, (f"Score {score:,}", sentence), picture, won or survived)
