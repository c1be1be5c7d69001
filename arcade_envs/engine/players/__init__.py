"""The one adapter for agents, ours or anyone's: evaluation, opponents, clips and the arcade all use it.

A `Player` is an agent with what it was made for. A `Mind` keeps its memory and random streams over a batch
of episodes. A `Pilot` shows it the game, in its own way and at its own pace, and holds its controls.
"""

from arcade_envs.core.game import Game


def check_seat(game: Game, seat: int) -> None:
    if seat >= game.seats:
        raise ValueError(f"{game.title} has one seat, so it takes no opponent")
