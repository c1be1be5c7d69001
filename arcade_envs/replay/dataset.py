"""Replays as a Minari dataset, for imitation and offline learning."""

import contextlib
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arcade_envs.core.checks import require_extra
from arcade_envs.engine.upcoming import CHANGEABLE
from arcade_envs.replay.episode import Replay
from arcade_envs.replay.storage import files_in, load

Source = Replay | str | os.PathLike[str]

RIVAL_LOST = (
    "In {} of the {} episodes an agent or a person had the second seat. A dataset holds only the first "
    "seat's actions, so in its recovered environment, which seats the built-in opponent, those episodes "
    "go differently. Keep the replays to play them again."
)


def to_minari(
    replays: Source | Iterable[Source],
    dataset_id: str,
    *,
    view: Mapping[str, Any] | None = None,
    **metadata: Any,
) -> Any:
    """Play replays, or their files or folders, into a new `MinariDataset` such as "flappy/mine-v0".

    `view` chooses other observations than those recorded, such as `{"obs_type": "rgb"}`. `metadata` goes to
    Minari: `author`, `description`, `algorithm_name` and so on. Each episode plays again in the dataset's
    `recover_environment()`, unless an agent or a person had the second seat, which a warning then says.
    """
    require_extra("datasets", "minari", "h5py", "PIL")
    import minari
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    view = dict(view or {})
    episodes: list[Replay] = []
    for each in [replays] if isinstance(replays, Replay | str | os.PathLike) else replays:
        episodes += [each] if isinstance(each, Replay) else map(load, files_in(each))
    _check_alike(episodes, view)
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise ValueError(f"a dataset id looks like flappy/mine-v0, not {dataset_id!r}") from None
    if duels := sum(replay.rival is not None for replay in episodes):
        lost = RIVAL_LOST.format(duels, len(episodes))
        warnings.warn(lost, stacklevel=2)
        metadata["description"] = f"{metadata.get('description') or ''}\n\n{lost}".strip()
    buffers: Any = (_episode_buffer(replay, view) for replay in episodes)  # one in memory at a time
    with (
        episodes[0].make_env(**view) as env,
        _undone_on_failure(get_dataset_path(dataset_id)),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", r"`\w+` is set to None")  # Minari's advice on optional metadata
        return minari.create_dataset_from_buffers(dataset_id, buffers, env, jpeg_encoding=False, **metadata)


@contextlib.contextmanager
def _undone_on_failure(dataset: Path) -> Iterator[None]:
    """Removes what Minari made: the dataset's folder, and those of new namespaces that hold nothing else."""
    from minari.namespace import NAMESPACE_METADATA_FILENAME

    new = [folder for folder in (dataset, *dataset.parents) if not os.path.lexists(folder)]
    try:
        yield
    except BaseException:
        for folder in new:
            if folder == dataset or {path.name for path in folder.glob("*")} <= {NAMESPACE_METADATA_FILENAME}:
                shutil.rmtree(folder, ignore_errors=True)
        raise


def _check_alike(replays: list[Replay], view: dict[str, Any]) -> None:
    if not replays:
        raise ValueError("a dataset needs at least one replay")
    first, *others = ({"game": replay.game.id, **replay.options_for(view)} for replay in replays)
    for number, other in enumerate(others, 2):
        for name in sorted({*first, *other} - {*CHANGEABLE}):
            if first.get(name) != other.get(name):
                raise ValueError(
                    f"a dataset holds one environment, but {name} is {first.get(name, 'the default')} "
                    f"in replay 1 and {other.get(name, 'the default')} in replay {number}"
                )


def _episode_buffer(replay: Replay, view: dict[str, Any]) -> Any:
    from minari.data_collector import EpisodeBuffer

    env: Any = replay.make_env(**view)
    with env:
        first, info = env.reset(seed=replay.seed)
        observations, rewards, terminations, truncations, infos = zip(*replay.steps(env), strict=True)
        state = env.unwrapped.state
    params = {param.name: state.params[param.name].item() for param in replay.game.params}
    levels = {name: replay.options.get(name, 0) for name in ("start_level", "num_levels")}
    return EpisodeBuffer(
        seed=replay.seed,
        options={"difficulty": int(state.difficulty), "params": params, **levels},
        observations=np.stack([first, *observations]),
        actions=replay.actions.astype(env.action_space.dtype),
        rewards=list(rewards),
        terminations=list(terminations),
        truncations=[*truncations[:-1], truncations[-1] or not terminations[-1]],  # cut short is truncated
        infos={"score": np.array([step["score"] for step in (info, *infos)])},
    )
