"""Playing one whole episode for each seed."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from arcade_agents.evaluation.result import Evaluation
from arcade_agents.seeds import MAX_SEED, evaluation_seeds
from arcade_envs import load_game
from arcade_envs.core.checks import check_int, check_names
from arcade_envs.engine.options import Options
from arcade_envs.engine.players.mind import Mind, stream_for
from arcade_envs.engine.players.player import Player, as_made, player_for
from arcade_envs.engine.task import NOT_OF_THE_TASK

if TYPE_CHECKING:
    from arcade_agents.evaluation.wrapped import Wrapper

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
    wrappers: "Wrapper | Sequence[Wrapper] | None" = None,
    **options: Any,
) -> Evaluation:
    """Score `agent`, which is anything with a batched `predict`, on one whole episode for each seed.

    The seeds are `evaluation_seeds(seed, episodes)`, which training never uses, unless `seeds` lists them.
    The agent plays the task that it trained on, on held-out levels, and `options` override that. `wrappers`
    go round the game, in place of any of their kind that the agent trained behind.
    """
    rules = load_game(game)
    seed = check_int("seed", seed, 0, MAX_SEED)
    if seeds is None:
        seeds = evaluation_seeds(seed, check_int("episodes", episodes, 1, MAX_EPISODES))
    else:
        seeds = _checked(seeds)
    check_names("option", options, vars(Options()))
    extra = {name: value for name, value in options.items() if name in NOT_OF_THE_TASK}
    play: Callable[..., tuple[np.ndarray, np.ndarray, np.ndarray]]
    if wrappers is None:
        player = player_for(agent, rules, options)
        play = functools.partial(_play, player, extra)
    else:
        from arcade_agents.evaluation.wrapped import Wrapped

        wrapped = Wrapped(as_made(agent, rules, options).on_trial(options), wrappers, extra)
        player, play = wrapped.player, wrapped.play

    size = STATE_BATCH if player.task.parsed.obs_type == "state" and wrappers is None else PIXEL_BATCH
    stream = stream_for(seed, seat=0)
    batches = [play(seeds[at : at + size], stream, deterministic) for at in range(0, len(seeds), size)]
    scores, returns, lengths = map(np.concatenate, zip(*batches, strict=True))
    in_force = {**player.task.options, **extra, **({} if wrappers is None else {"wrappers": wrappers})}
    return Evaluation(player.task.name, in_force, tuple(seeds), scores, returns, lengths)


def _checked(seeds: Sequence[int] | np.ndarray) -> list[int]:
    if not isinstance(seeds, Sized):
        raise ValueError(f"seeds must be a list of integers, not {seeds!r}")
    check_int("the number of seeds", len(seeds), 1, MAX_EPISODES)
    return [check_int("each of seeds", value, 0, MAX_SEED) for value in seeds]


def _play(
    player: Player,
    extra: Mapping[str, Any],
    seeds: list[int],
    stream: np.random.Generator,
    deterministic: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from arcade_envs.interfaces.vector import ArcadeVectorEnv

    envs = ArcadeVectorEnv(player.task.game, len(seeds), **player.task.options, **extra)
    mind = Mind(player, len(seeds), stream)
    live, no_starts = np.ones(len(seeds), bool), np.zeros(len(seeds), bool)
    with contextlib.closing(envs), mind.shared_streams:
        actions = np.array(mind.decide(envs.reset(seed=seeds)[0], live, live, deterministic))
        while True:
            observations, _, terminated, truncated, scores, ended = envs.engine.step(actions, autoreset=False)
            if ended == len(seeds):
                states = envs.engine.states
                return scores, states["total_reward"].copy(), states["steps"].astype(np.int64)
            live = ~(terminated | truncated)
            chosen = np.asarray(mind.decide(observations, live, no_starts, deterministic))
            actions = actions.astype(chosen.dtype, copy=False)  # so that the engine sees any change of type
            actions[live] = chosen
