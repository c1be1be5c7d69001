"""Every player against every other in a two-seat game, with ratings."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arcade_agents.agents.agent import Agent
from arcade_agents.evaluation import evaluate
from arcade_envs import load_game
from arcade_envs.core.game import LEVELS
from arcade_envs.engine.options import Options

BUILT_IN = tuple(f"level {level}" for level in range(LEVELS))
ANCHOR_RATING = 1000  # that of the built-in level 0
POINTS_PER_LOG_ODDS = 400 / np.log(10)  # Elo's scale


@dataclass(frozen=True)
class CrossPlay:
    names: tuple[str, ...]
    wins: np.ndarray
    """`wins[i, j]` is how often player i beat player j; `draws` is alike."""
    draws: np.ndarray

    @property
    def games(self) -> np.ndarray:
        return self.wins + self.wins.T + self.draws

    @property
    def scores(self) -> np.ndarray:
        """Wins less losses a game, for the row's player. NaN where the two did not meet."""
        return (self.wins - self.wins.T) / np.where(self.games > 0, self.games, np.nan)

    @property
    def ratings(self) -> dict[str, float]:
        """Bradley-Terry strengths on Elo's scale. An extra draw for each pair keeps them finite."""
        from scipy.optimize import minimize

        points = self.wins + (self.draws + (self.games > 0)) / 2

        def surprise(strengths: np.ndarray) -> float:
            return float((points * np.logaddexp(0, strengths[None] - strengths[:, None])).sum())

        strengths = minimize(surprise, np.zeros(len(self.names))).x
        strengths -= strengths[self.names.index(BUILT_IN[0])]
        return dict(zip(self.names, (ANCHOR_RATING + POINTS_PER_LOG_ODDS * strengths).tolist(), strict=True))


def cross_play(agents: Mapping[str, Agent], game: str, episodes: int = 200, seed: int = 0) -> CrossPlay:
    """Each of `agents` meets each other one and each built-in level, on the same evaluation seeds.

    Built-in levels take only the second seat, so they do not meet each other.
    """
    rules = load_game(game)
    if rules.seats == 1:
        raise ValueError(f"{rules.title} has one seat, and cross-play needs a game for two")
    if not agents or set(agents) & set(BUILT_IN):
        raise ValueError(f"cross-play needs at least one agent, and none named like {BUILT_IN[0]!r}")
    if len({Options.parse(agent.options).frameskip for agent in agents.values()}) > 1:
        raise ValueError("these agents were made for different frame skips, so they cannot share a game")
    names, players = (*agents, *BUILT_IN), list(agents.values())
    wins, draws = np.zeros((2, len(names), len(names)), int)
    for first, second in itertools.combinations(range(len(names)), 2):
        if first >= len(players):
            break
        if second >= len(players):
            scores = evaluate(players[first], game, episodes, seed, difficulty=second - len(players)).scores
        else:
            if players[second].obs_type != "state":  # the first seat decides what the camera takes
                first, second = second, first
            scores = evaluate(players[first], game, episodes, seed, opponent=players[second]).scores
        wins[first, second], wins[second, first] = (scores > 0).sum(), (scores < 0).sum()
        draws[first, second] = draws[second, first] = (scores == 0).sum()
    return CrossPlay(names, wins, draws)
