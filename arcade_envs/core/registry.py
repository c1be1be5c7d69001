"""The one list of games, which drives ids, the command line, tests and docs."""

import difflib
import functools
import pkgutil
import warnings
from importlib.metadata import entry_points

import gymnasium
from gymnasium.envs.registration import parse_env_id

from arcade_envs.core.game import Game

PLUGIN_GROUP = "arcade_envs.games"

_sources: dict[str, Game | str] = {}  # by Gymnasium id
_newest: dict[str, str] = {}  # short name -> the id of its newest version
_baselines: dict[str, str | None] = {}  # id -> the name of a package


def register_game(env_id: str, game: Game | str, *, baselines: str | None = None) -> None:
    """Give a game a Gymnasium id and every interface. A `"module:NAME"` path is imported on first use.

    `baselines` names the package that holds this version's scripted agent, recipes, scores and weights.
    """
    namespace, title, version = parse_env_id(env_id)
    name = title.lower()
    *family, newest_version = parse_env_id(_newest.get(name, env_id))
    if family != [namespace, title]:
        raise ValueError(f"cannot register {env_id}: {_newest[name]} already has the name {name!r}")
    gymnasium.register(
        env_id,
        entry_point="arcade_envs.interfaces.env:ArcadeEnv",
        vector_entry_point="arcade_envs.interfaces.vector:ArcadeVectorEnv",
        kwargs={"game": env_id},
        # The environment makes these checks itself, and each wrapper would cost as much as a step.
        order_enforce=False,
        disable_env_checker=True,
    )
    _sources[env_id], _baselines[env_id] = game, baselines
    if (version or 0) >= (newest_version or 0):
        _newest[name] = env_id


@functools.cache
def _load_plugins() -> None:
    for plugin in entry_points(group=PLUGIN_GROUP):
        try:
            plugin.load()
        except Exception as error:  # another package's fault must not take the other games with it
            warnings.warn(f"the game package {plugin.value!r} did not load: {error!r}", stacklevel=1)


def game_names() -> list[str]:
    """Every game's short name, such as "flappy", with those that installed packages add."""
    _load_plugins()
    return list(_newest)


def game_ids() -> list[str]:
    """The id of every version of every game."""
    _load_plugins()
    return list(_sources)


def game_id(text: str) -> str:
    """The id for an id or a short name, in any letter case. A short name means the newest version."""
    if not isinstance(text, str):
        raise TypeError(f"a game is named by a string such as 'flappy', not {text!r}")
    if text in _sources:
        return text
    wanted = text.strip().lower()
    if wanted in game_names():
        return _newest[wanted]
    for env_id in _sources:
        if wanted in (env_id.lower(), env_id.lower().rpartition("/")[2]):
            return env_id
    nearest = difflib.get_close_matches(wanted.rpartition("/")[2].partition("-v")[0], _newest, n=1)
    hint = f"Did you mean {nearest[0]} ({_newest[nearest[0]]})? " if nearest else ""
    raise ValueError(f"unknown game {text!r}. {hint}The games are {', '.join(_newest)}.")


def game_name(text: str) -> str:
    """What to call a game in a table or a command: its short name, or its id if a newer version has that."""
    _load_plugins()  # one of them may bring a newer version
    env_id = game_id(text)
    name = parse_env_id(env_id)[1].lower()
    return name if _newest[name] == env_id else env_id


def baselines_package(text: str) -> str | None:
    """The name of the package that a game was registered with as its `baselines`."""
    return _baselines[game_id(text)]


def load_game(name: str) -> Game:
    """The game for a name or an id. This imports Numba but compiles nothing."""
    env_id = game_id(name)
    source = _sources[env_id]
    game = pkgutil.resolve_name(source) if isinstance(source, str) else source
    if game.id != env_id:
        raise ValueError(f"the game registered as {env_id} calls itself {game.id}")
    return game
