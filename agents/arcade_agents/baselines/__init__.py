"""Each game's baselines: a package that `register_game` names, with any of the same few files.

`scripted.py` plays, `recipes.toml` says how to train, `reference.json` anchors normalised scores,
`tricks.toml` lists cheap tricks to measure, and `pretrained.safetensors` is a trained agent. They belong to
one id, so a game's new version starts with none.
"""

from importlib import resources
from pathlib import Path

from arcade_envs.core.registry import baselines_package


def baseline_file(game: str, name: str) -> Path | None:
    """The file called `name` among the baselines of a game (an id or a short name), if there is one."""
    package = baselines_package(game)
    if package is None:
        return None
    try:
        path = Path(str(resources.files(package) / name))
    except ModuleNotFoundError as error:
        raise ValueError(f"{game} was registered with baselines={package!r}, but: {error}") from None
    return path if path.is_file() else None
