"""Stable-Baselines3's zips and RL Zoo's folders. Everything here unpickles what it is given."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, VecNormalize, unwrap_vec_normalize
from stable_baselines3.common.vec_env.base_vec_env import CloudpickleWrapper

from arcade_agents.agents.agent import Agent
from arcade_agents.agents.export import agent_from_player
from arcade_envs import load_game
from arcade_envs.engine.players import models
from arcade_envs.engine.players.player import Player, as_made
from arcade_envs.sb3 import make_vec_env

NORMALISER_NAMES = ("vecnormalize.pkl", "vec_normalize.pkl")
ZOO_DEFAULTS = {"frameskip": 4, "obs_type": "state"}  # a run lists all options that differ


class TorchAgent(Agent):
    """A policy that no agent file can hold. If it has a memory, hand `predict` the state that it returned."""

    def __init__(self, player: Player) -> None:
        super().__init__(player.task.game, player.task.options)
        self._packed = CloudpickleWrapper(player)  # a policy may hold lambdas, and classes from a script

    @property
    def player(self) -> Player:
        return self._packed.var

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        return self.predict(observations, deterministic=deterministic)[0]

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[np.ndarray, Any]:
        batch, single = self.as_batch(observation)
        actions, state = self.player.predict(batch, state, episode_start, deterministic)
        return (actions[0] if single else actions), state


def agent_from_zip(named: Path, game: str | None, told: Mapping[str, Any]) -> Agent:
    """`named` is a zip, or a folder that holds one with what it was trained behind."""
    path, companions = _find_files(named)
    policy, saved = _read_policy(path)
    zoo = _zoo_settings(companions)
    trained = models.task_trained_on(policy)
    game = game or (trained and trained.game) or zoo.get("env")
    if game is None:
        raise ValueError(f"{path} does not record its game, so name the game too")
    policy.options = ZOO_DEFAULTS | zoo["env_kwargs"] if zoo and not trained else saved.get("options")
    player = as_made(policy, load_game(game), told).told(told)

    venv: VecEnv = make_vec_env(player.task.game, **player.task.view)
    statistics = _find_statistics(path, companions)
    normalised = models.may_be_normalised(saved)
    if statistics and (normalised or saved.get("_last_obs") is None or zoo.get("normalize")):
        venv = _read_normaliser(statistics, venv)
    elif normalised and (zoo.get("normalize") or not zoo):
        raise ValueError(f"{path}: {models.PARTED}")
    if zoo.get("frame_stack"):
        venv = VecFrameStack(venv, zoo["frame_stack"])
    player = player.behind(venv).checked()
    with contextlib.suppress(ValueError):  # a network of the user's own design, which only torch can run
        return agent_from_player(player, unwrap_vec_normalize(venv))
    return TorchAgent(player)


def _find_files(named: Path) -> tuple[Path, list[Path]]:
    """The zip, and the folders that may say what it trained behind.

    RL Zoo writes ID_1/ID.zip, with its settings and statistics in ID_1/ID/.
    """
    if not named.is_dir():
        names = named.stem, named.resolve().parent.name.rpartition("_")[0]
        return named, [named.parent / name for name in names if name and (named.parent / name).is_dir()]
    zips = sorted(named.glob("*.zip"))
    finals = [path for path in zips if path.with_suffix("").is_dir()]
    if len(choices := finals or zips) > 1:
        raise ValueError(
            f"{named} holds several models, so name one: {', '.join(path.name for path in zips)}"
        )
    return choices[0], [named, *(folder for folder in sorted(named.iterdir()) if folder.is_dir())]


def _find_statistics(path: Path, companions: list[Path]) -> Path | None:
    """Those that CheckpointCallback saved with the zip, or else those of a folder that is the zip's own."""
    alone = set(path.parent.glob("*.zip")) <= {path}
    choices = [folder / name for folder in companions + [path.parent] * alone for name in NORMALISER_NAMES]
    if checkpoint := re.fullmatch(r"(.*)_(\d+_steps)", path.stem):
        choices.insert(0, path.with_name("{}_vecnormalize_{}.pkl".format(*checkpoint.groups())))
    return next(filter(Path.is_file, choices), None)


def _read_policy(path: Path) -> tuple[Any, dict[str, Any]]:
    try:
        saved, parameters, _ = load_from_zip_file(path, device="cpu")
        assert saved is not None, "it has no settings"
        kind, arguments = saved["policy_class"], dict(saved["policy_kwargs"])
        if saved.get("use_sde"):
            arguments["use_sde"] = True
        schedule = [] if kind.__module__.startswith("sb3_contrib.ars") else [lambda _: 0.0]
        with torch.random.fork_rng(devices=[]):  # with use_sde, a new policy draws its noise
            torch.default_generator.manual_seed(0)
            policy = kind(saved["observation_space"], saved["action_space"], *schedule, **arguments)
        weights: Any = parameters["policy"]  # torch.compile adds a part to their names
        policy.load_state_dict({name.replace("_orig_mod.", ""): value for name, value in weights.items()})
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} is not a Stable-Baselines3 model that loads here: {error!r}") from None
    policy.start_time = saved.get("start_time", 0)  # which shows whether its label is out of date
    return policy, saved


def _read_normaliser(path: Path, venv: VecEnv) -> VecNormalize:
    try:
        return VecNormalize.load(str(path), venv)
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} does not hold statistics for this game: {error!r}") from None


def _zoo_settings(folders: list[Path]) -> dict[str, Any]:
    """A run's hyperparameters and arguments. The Zoo writes them with tags that only a full loader reads."""
    settings: dict[str, Any] = {}
    for path in (folder / name for name in ("config.yml", "args.yml") for folder in folders):
        if path.is_file():
            try:
                found = {name: value for name, value in yaml.unsafe_load(path.read_bytes()).items() if value}
            except Exception as error:  # its tags can raise anything
                raise ValueError(f"cannot read {path}: {error!r}") from None
            kwargs = {**settings.get("env_kwargs", {}), **found.get("env_kwargs", {})}
            settings |= found | {"env_kwargs": kwargs}
    for name in ("env_wrapper", "vec_env_wrapper"):
        if name in settings:
            raise ValueError(
                f"this model was trained behind the {name} {settings[name]}. "
                "Load it in Python, and score it with evaluate(model, game, wrappers=[...])"
            )
    return settings
