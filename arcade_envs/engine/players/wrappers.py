"""What the wrappers that a model trained behind do to its observations and actions.

Stable-Baselines3's wrappers are known by name, so that nothing here imports torch.
"""

import copy
import functools
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import wrappers

BYSTANDERS = {
    "Autoreset", "ClipReward", "HumanRendering", "Monitor", "NormalizeReward", "OrderEnforcing",
    "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo", "Recorder", "RenderCollection",
    "TimeLimit", "TransformReward", "VecCheckNan", "VecMonitor", "VecVideoRecorder",
}  # fmt: skip
TRIAL_STEPS = 200


@dataclass(frozen=True)
class Stack:
    """The latest observations, oldest first. An episode begins with zeros, or with copies of its first."""

    depth: int
    zeros: bool = False
    axis: int | None = None
    """The axis of a batch that they are joined along, or None for a new one."""

    def __call__(self, newest: np.ndarray, kept: Any, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        earlier = np.empty((self.depth - 1, *newest.shape), newest.dtype) if kept is None else kept[1:]
        kept = np.concatenate([earlier, newest[None]])
        kept[:-1, starts] = 0 if self.zeros else newest[starts]
        return np.stack(kept, 1) if self.axis is None else np.concatenate(kept, self.axis), kept


@dataclass
class Normalise:
    wrapper: Any

    def __call__(self, seen: Any) -> Any:
        return self.wrapper.normalize_obs(seen)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A VecNormalize pickles a second time only if it has these back."""
        self.wrapper = state["wrapper"]
        vars(self.wrapper).update(class_attributes={}, returns=None)


Lens = Stack | Callable[[Any], Any]


class Wrapping(NamedTuple):
    lenses: tuple[Lens, ...] = ()
    """From a batch of the game's observations to the model's, in order."""
    levers: tuple[Callable[[Any], Any], ...] = ()
    """From a batch of the model's actions to the game's, in order."""


def layers(env: Any, inner: str) -> Iterator[Any]:
    """`env` and all that it wraps, outermost first. `inner` is "venv" for SB3 and "env" for Gymnasium."""
    while env is not None:
        yield env
        env = vars(env).get(inner)


def vec_lenses(venv: Any) -> tuple[Lens, ...]:
    """Those of the Stable-Baselines3 wrappers in `venv`."""
    lenses: list[Lens] = []
    for wrapper in reversed([layer for layer in layers(venv, "venv") if "venv" in vars(layer)]):
        kinds = {kind.__name__ for kind in type(wrapper).__mro__}
        if "VecNormalize" in kinds:
            lenses += [Normalise(wrapper)] * wrapper.norm_obs
        elif "VecFrameStack" in kinds:
            lenses.append(Stack(wrapper.stacked_obs.n_stack, True, wrapper.stacked_obs.stack_dimension))
        elif "VecTransposeImage" in kinds:
            lenses += [channels_first] * (not wrapper.skip)
        elif type(wrapper).__name__ not in BYSTANDERS:
            raise _unknown(type(wrapper).__name__)
    return tuple(lenses)


def channels_first(images: np.ndarray) -> np.ndarray:
    return images.transpose(0, 3, 1, 2)


def gymnasium_wrapping(venv: Any, replaced: Collection[str] = ()) -> Wrapping:
    """That of the Gymnasium wrappers beneath `venv`, apart from those whose class is named in `replaced`."""
    *_, base = layers(venv, "venv")
    ignored = {*BYSTANDERS, *replaced}
    if vars(base).get("closed") is False and "remotes" in vars(base):  # they are in other processes
        description = base.env_method("__str__", indices=0)[0].partition("<ArcadeEnv")[0]
        if unknown := [name for name in re.findall(r"<(\w+)", description) if name not in ignored]:
            raise _unknown(unknown[0])
    wrapping = Wrapping()
    for wrapper in layers(vars(base).get("envs", [None])[0], "env"):
        if isinstance(wrapper, gymnasium.Wrapper) and type(wrapper).__name__ not in ignored:
            lenses, levers = _effect_of(wrapper)
            wrapping = Wrapping(lenses + wrapping.lenses, wrapping.levers + levers)
    return wrapping


def _effect_of(wrapper: Any) -> Wrapping:
    kind: Any = type(wrapper)
    if kind is wrappers.FrameStackObservation and wrapper.padding_type in ("reset", "zero"):
        return Wrapping((Stack(wrapper.stack_size, wrapper.padding_type == "zero"),))
    if kind is wrappers.NormalizeObservation:
        wrapper = copy.copy(wrapper)
        wrapper.update_running_mean = False
    methods = kind.step, kind.reset
    if methods == (gymnasium.ObservationWrapper.step, gymnasium.ObservationWrapper.reset):
        if isinstance(wrapper.observation_space, gymnasium.spaces.Box) and _needs_no_game(wrapper):
            return Wrapping((functools.partial(_each, wrapper.observation),))
    elif methods == (gymnasium.ActionWrapper.step, gymnasium.ActionWrapper.reset):
        return Wrapping((), (functools.partial(_each, wrapper.action),))
    elif _changes_nothing(wrapper):
        return Wrapping()
    raise _unknown(kind.__name__)


def _each(function: Callable[[Any], Any], batch: Any) -> np.ndarray:
    return np.array([function(row) for row in batch])


def _needs_no_game(wrapper: Any) -> bool:
    """Whether an observation wrapper's answer follows from its argument, with no game and no memory."""
    space = copy.deepcopy(wrapper.env.observation_space)
    space.seed(0)
    first, second = space.sample(), space.sample()
    detached = gymnasium.Env[Any, Any]()
    detached.observation_space, detached.action_space = space, wrapper.env.action_space
    try:
        twin = copy.deepcopy(wrapper, {id(wrapper.env): detached})
        answers = [np.array(twin.observation(each.copy())) for each in (first, second, first)]
    except Exception:  # the user's own code, which reached for the game
        return False
    return np.array_equal(answers[0], answers[2])


def _changes_nothing(wrapper: Any) -> bool:
    """Whether a copy of `wrapper` shows the same as a bare game does, as one that shapes rewards will."""
    bare = copy.deepcopy(wrapper.unwrapped)
    bare.action_space.seed(0)
    try:
        twin = copy.deepcopy(wrapper, {id(wrapper.env): copy.deepcopy(bare)})
        ended = True
        for step in range(TRIAL_STEPS):
            if ended and not np.array_equal(bare.reset(seed=step)[0], twin.reset(seed=step)[0]):
                return False
            action = bare.action_space.sample()
            ours, theirs = bare.step(action), twin.step(action)
            if not np.array_equal(ours[0], theirs[0]):
                return False
            ended = any((*ours[2:4], *theirs[2:4]))
    except Exception:  # the user's own code, which needs the wrappers beneath it
        return False
    return True


def _unknown(name: str) -> ValueError:
    return ValueError(
        f"this model was trained behind the wrapper {name}, whose effect cannot be reproduced here. "
        "Score it with evaluate(model, game, wrappers=[...]), or train with the game's own options instead"
    )
