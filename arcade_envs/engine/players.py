"""Agents as the environments see them: any object with Stable-Baselines3's `predict`."""

from typing import Any

import numpy as np

from arcade_envs.core.game import Game


def check_seat(game: Game, seat: int) -> None:
    if seat >= game.seats:
        raise ValueError(f"{game.title} has one seat, so it takes no opponent")


def check_player(agent: Any, game: Game) -> None:
    if not callable(getattr(agent, "predict", None)):
        raise ValueError(f"an agent needs a predict(observations) method, which {agent!r} lacks")
    if getattr(agent, "game", game.name) != game.name:
        raise ValueError(f"this agent was made for {agent.game}, not {game.name}")


def normaliser_of(agent: Any) -> Any:
    """The VecNormalize that an SB3 model was trained under, or None."""
    return getattr(agent, "get_vec_normalize_env", lambda: None)()


def ask(agent: Any, observations: np.ndarray, **keywords: Any) -> tuple[Any, Any]:
    """The agent's actions and memory. It is shown observations on the scale that it learned from."""
    if (normaliser := normaliser_of(agent)) is not None:
        observations = normaliser.normalize_obs(observations)
    answer = agent.predict(observations, **keywords)
    return answer if isinstance(answer, tuple) else (answer, None)
