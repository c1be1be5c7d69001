"""Playing one whole episode for each seed."""

import copy
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np

from arcade_agents.agents.agent import Agent
from arcade_agents.evaluation.foreign import ForeignAgent
from arcade_agents.evaluation.result import Evaluation
from arcade_agents.seeds import MAX_SEED, evaluation_seeds
from arcade_envs import load_game
from arcade_envs.core.checks import check_int
from arcade_envs.core.game import Game
from arcade_envs.engine.options import Options
from arcade_envs.engine.players import check_seat

MAX_EPISODES = 100_000
STATE_BATCH, PIXEL_BATCH = 4096, 256  # episodes played at once


def evaluate(
    agent: Any,
    game: str,
    episodes: int = 100,
    seed: int = 0,
    *,
    seeds: Sequence[int] | np.ndarray | None = None,
    deterministic: bool = True,
    **options: Any,
) -> Evaluation:
    """Score `agent`, which is anything with a batched `predict`, on one whole episode for each seed.

    The seeds are `evaluation_seeds(seed, episodes)`, which training never uses, unless `seeds` lists them.
    `options` go to the environment, on top of those that the agent was made for.
    """
    rules = load_game(game)
    seed = check_int("seed", seed, 0, MAX_SEED)
    if seeds is None:
        seeds = evaluation_seeds(seed, check_int("episodes", episodes, 1, MAX_EPISODES))
    else:
        seeds = _checked(seeds)
    Options.parse(options)
    own_stream, rival_stream = np.random.default_rng(seed).spawn(2)
    player = _seeded(_fitted(agent, rules, options), own_stream)
    options = {**player.options, **options}
    settings = {**options, "opponent": _seeded(_rival(rules, options), rival_stream)}

    size = STATE_BATCH if player.obs_type == "state" else PIXEL_BATCH
    batches = [
        _play(player, seeds[first : first + size], deterministic, settings)
        for first in range(0, len(seeds), size)
    ]
    scores, returns, lengths = map(np.concatenate, zip(*batches, strict=True))
    return Evaluation(rules.name, options, tuple(seeds), scores, returns, lengths)


def _checked(seeds: Sequence[int] | np.ndarray) -> list[int]:
    if not isinstance(seeds, Sized):
        raise ValueError(f"seeds must be a list of integers, not {seeds!r}")
    check_int("the number of seeds", len(seeds), 1, MAX_EPISODES)
    return [check_int("each of seeds", value, 0, MAX_SEED) for value in seeds]


def _fitted(agent: Any, game: Game, options: Mapping[str, Any]) -> Agent:
    if not isinstance(agent, Agent):
        return ForeignAgent(agent, game, options)
    if agent.game != game.name:
        raise ValueError(f"this agent was made for {agent.game}, not {game.name}")
    return agent.fitted_to(options)


def _rival(game: Game, options: Mapping[str, Any]) -> Any:
    """The opponent, asked as the agent is: for deterministic actions, at the game's frame skip."""
    rival = options.get("opponent")
    if rival is None:
        return None
    check_seat(game, 1)
    if isinstance(rival, Agent):
        return rival.fitted_to({"frameskip": Options.parse(options).frameskip})
    says_what_it_needs = hasattr(rival, "options") or hasattr(rival, "observation_space")
    return ForeignAgent(rival, game, {} if says_what_it_needs else options)


def _seeded(agent: Any, rng: np.random.Generator) -> Any:
    """Our agents draw from `rng` in a shallow copy, so that the caller's stream is left alone."""
    if isinstance(agent, Agent):
        agent = copy.copy(agent)
        agent.rng = rng
    return agent


def _play(
    player: Agent, seeds: list[int], deterministic: bool, options: Mapping[str, Any]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from arcade_envs.interfaces.vector import ArcadeVectorEnv

    envs = ArcadeVectorEnv(player.game, len(seeds), **options)
    try:
        observations, _ = envs.reset(seed=seeds)
        # Another library's agent may keep a memory for each row, so it always gets the whole batch.
        whole_batch = isinstance(player, ForeignAgent)
        for seated in (player, options["opponent"]):
            if isinstance(seated, ForeignAgent):
                seated.forget()
        actions = np.array(player.predict(observations, deterministic=deterministic)[0])
        while True:
            observations, _, terminated, truncated, scores, ended = envs.engine.step(actions, autoreset=False)
            if ended == len(seeds):
                states = envs.engine.states
                return scores, states["total_reward"].copy(), states["steps"].astype(np.int64)
            if whole_batch or not ended:
                actions = np.array(player.predict(observations, deterministic=deterministic)[0])
            else:
                live = np.flatnonzero(~(terminated | truncated))
                actions[live] = player.predict(observations[live], deterministic=deterministic)[0]
    finally:
        envs.close()
