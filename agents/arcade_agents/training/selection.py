"""Choosing a run's best agent, on seeds that neither training nor evaluation uses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arcade_agents.agents.network import NetworkAgent
from arcade_agents.evaluation import evaluate
from arcade_agents.seeds import validation_seeds
from arcade_agents.training.settings import Settings

SHORTLIST = 3
MARKS = 10  # an agent is put forward at each tenth of the budget
REMATCH = 3  # times as many episodes as the first round
STANDARD_ERRORS = 2.0


@dataclass(frozen=True)
class Candidate:
    agent: NetworkAgent
    training_score: float


def shortlisted(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The few with the highest training scores, which cost nothing to know. Later ones win ties."""
    scored = [candidate for candidate in candidates if not math.isnan(candidate.training_score)]
    return sorted(scored, key=lambda candidate: candidate.training_score)[-SHORTLIST:]


def choose_best(
    latest: NetworkAgent, earlier: Sequence[NetworkAgent], settings: Settings
) -> tuple[NetworkAgent, float | None]:
    """The best agent and its validation score.

    An earlier agent that tops the first round may have been lucky, so it replaces the latest only if it
    also wins clearly on fresh seeds.
    """
    episodes = settings.recipe["validation_episodes"]
    if not episodes:
        return latest, None
    seeds = validation_seeds(settings.seed, episodes * (1 + REMATCH))
    agents = [latest, *earlier]
    means = [float(_scores(agent, settings, seeds[:episodes]).mean()) for agent in agents]
    challenger = agents[int(np.argmax(means))]
    if challenger is latest:
        return latest, means[0]
    theirs, ours = (_scores(agent, settings, seeds[episodes:]) for agent in (challenger, latest))
    gains = theirs - ours
    if gains.mean() > STANDARD_ERRORS * gains.std(ddof=1) / math.sqrt(len(gains)):
        return challenger, float(theirs.mean())
    return latest, float(ours.mean())


def _scores(agent: NetworkAgent, settings: Settings, seeds: Sequence[int]) -> np.ndarray:
    """One whole episode a seed, spread over the levels that the run trains on."""
    levels, scores = np.resize(settings.recipe["levels"], len(seeds)), []
    for level in np.unique(levels).tolist():
        options = settings.options | {"difficulty": level}
        scores.append(
            evaluate(agent, settings.game, seeds=np.array(seeds)[levels == level], **options).scores
        )
    return np.concatenate(scores)
