"""How each older version of a stored format becomes the next.

A step sees a document that nothing has checked yet. It leaves what is malformed for the parser to refuse.
"""

import contextlib
import itertools
import shlex
from collections.abc import Callable
from typing import Any

from gymnasium.envs.registration import parse_env_id

from arcade_envs.core.registry import game_ids
from arcade_envs.engine.options import SHAPING_OPTIONS, Options
from arcade_envs.engine.task import parse_settings
from arcade_envs.storage.tensors import group, prefixed

Document = dict[str, Any]


def _agent_from_1(document: Document) -> Document:
    """Version 1 kept only the options that shape an agent. The rest of its task is in its provenance."""
    document = _without_ignored_options(document)
    with contextlib.suppress(ValueError, TypeError, LookupError, AttributeError):  # not made by `train`
        provenance = document["provenance"]
        rest = _options_in(provenance["command"])
        rest = {name: value for name, value in rest.items() if name not in SHAPING_OPTIONS}
        if easiest := min(provenance["recipe"]["levels"]):
            rest["difficulty"] = easiest
        Options.parse(rest)
        document["options"] = rest | document["options"]
    return document


def _options_in(commands: str) -> dict[str, Any]:
    """Those of the run's own command, which follows any that made its starting agent."""
    parts = [list(words) for _, words in itertools.groupby(shlex.split(commands), lambda word: word == "&&")]
    own = [words for words in parts if words[:2] == ["arcade-envs", "train"] and "--resume" not in words][-1]
    return parse_settings(pair for flag, pair in itertools.pairwise(own) if flag == "--option")


def _settings_from_1(document: Document) -> Document:
    """Version 1 has the game's short name, from when each game had only its first version."""
    name = document.get("game")
    versions = [env_id for env_id in game_ids() if parse_env_id(env_id)[1].lower() == name]
    first = min(versions, key=lambda env_id: parse_env_id(env_id)[2] or 0, default=name)
    if isinstance(document.get("recipe"), dict):
        document["recipe"]["collect_ahead"] = False
    return _without_ignored_options(document) | {"game": first}


def _checkpoint_from_1(document: Document) -> Document:
    """Version 1 played with the very weights that it trained. Its log and best agent are files beside it."""
    tensors = document["tensors"]
    return document | {"tensors": tensors | prefixed("actor", group(tensors, "weights"))}


def _result_from_1(document: Document) -> Document:
    """Version 1 was scored on the training levels. The sweep works out the held-out `scores`."""
    return document | {"scores": None, "training_scores": document.get("scores")}


def _replay_from_1(document: Document) -> Document:
    return _without_ignored_options(document) | {"rival_per_frame": False}


def _without_ignored_options(document: Document) -> Document:
    """Release 0.1.0 accepted these and ignored them. They now take effect, or are refused."""
    options = document.get("options")
    if isinstance(options, dict) and options.get("obs_type") != "grayscale":
        options.pop("frame_stack", None)
        if options.get("obs_type") != "rgb":
            options.pop("image_size", None)
    return document


STEPS: dict[tuple[str, int], Callable[[Document], Document]] = {
    ("agent", 1): _agent_from_1,
    ("settings", 1): _settings_from_1,
    ("checkpoint", 1): _checkpoint_from_1,
    ("result", 1): _result_from_1,
    ("replay", 1): _replay_from_1,
}
"""By the format's name and the version that the step starts from."""
