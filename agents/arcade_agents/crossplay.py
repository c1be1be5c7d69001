"""Every player against every other in a two-seat game, with ratings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arcade_agents.agents.loading import BASELINES
from arcade_agents.evaluation import evaluate
from arcade_envs import load_game
from arcade_envs.core.game import LEVELS
from arcade_envs.engine.options import SHAPING_OPTIONS
from arcade_envs.engine.players.player import Player, player_for
from arcade_envs.engine.task import Task

BUILT_IN = tuple(f"level {level}" for level in range(LEVELS))
ANCHOR_RATING = 1000  # that of the built-in opponent at difficulty 0
POINTS_PER_LOG_ODDS = 400 / np.log(10)  # Elo's scale


@dataclass(frozen=True)
class CrossPlay:
    names: tuple[str, ...]
    wins: np.ndarray
    """`wins[i, j]` is how often player i beat player j; `draws` is alike."""
    draws: np.ndarray
    settings: tuple[str, ...] = ()
    """The options of the game that was played, where they differ from the defaults."""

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


def cross_play(
    agents: Mapping[str, Any], game: str, episodes: int = 200, seed: int = 0, **options: Any
) -> CrossPlay:
    """Each of `agents` meets each other one and the built-in opponent at each difficulty, on the same seeds.

    Every pair plays one game: the one that the trained agents agree on, or else the default, with `options`
    on top. Built-in opponents take only the second seat, so they do not meet each other.
    """
    rules = load_game(game)
    if rules.seats == 1:
        raise ValueError(f"{rules.title} has one seat, and cross-play needs a game for two")
    if not agents or set(agents) & set(BUILT_IN):
        raise ValueError(f"cross-play needs at least one agent, and none named like {BUILT_IN[0]!r}")
    if fixed := options.keys() & {*SHAPING_OPTIONS, "difficulty", "opponent"}:
        raise ValueError(f"{min(fixed)} is each player's own in cross-play, so it cannot be set for all")
    players = [player_for(agent, rules) for agent in agents.values()]
    shared = _shared_task(players).with_options(options)
    players = [replace(player, task=shared.with_options(player.task.view)) for player in players]
    levels = {name: getattr(shared.parsed, name) for name in ("num_levels", "start_level")}

    names = (*agents, *BUILT_IN)
    rivals = [{"opponent": player} for player in players] + [{"difficulty": each} for each in range(LEVELS)]
    wins, draws = np.zeros((2, len(names), len(names)), int)
    for first, player in enumerate(players):
        for second in range(first + 1, len(names)):
            scores = evaluate(player, rules.id, episodes, seed, **levels, **rivals[second]).scores
            wins[first, second], wins[second, first] = (scores > 0).sum(), (scores < 0).sum()
            draws[first, second] = draws[second, first] = (scores == 0).sum()
    return CrossPlay(names, wins, draws, tuple(shared.pairs()))


def _shared_task(players: list[Player]) -> Task:
    trained = [player.task for player in players if not isinstance(player.agent, tuple(BASELINES.values()))]
    rules = [
        {
            name: value
            for name, value in task.parsed.changed().items()
            if name not in (*SHAPING_OPTIONS, "difficulty")
        }
        for task in trained
    ]
    agreed = rules and all(each == rules[0] for each in rules)
    return Task(players[0].task.game, rules[0] if agreed else {})
