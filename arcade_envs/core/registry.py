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

_ids: dict[str, str] = {}  # lower-case name -> Gymnasium id
_sources: dict[str, Game | str] = {}


def register_game(env_id: str, game: Game | str) -> None:
    """Give a game a Gymnasium id and every interface. A `"module:NAME"` path is imported on first use."""
    name = parse_env_id(env_id)[1].lower()
    if _ids.get(name, env_id) != env_id:
        raise ValueError(f"cannot register {env_id}: {_ids[name]} already has the name {name!r}")
    _ids[name] = env_id
    _sources[name] = game
    gymnasium.register(
        env_id,
        entry_point="arcade_envs.interfaces.env:ArcadeEnv",
        vector_entry_point="arcade_envs.interfaces.vector:ArcadeVectorEnv",
        kwargs={"game": name},
        # The environment makes these checks itself, and each wrapper would cost as much as a step.
        order_enforce=False,
        disable_env_checker=True,
    )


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
    return list(_ids)


def game_name(text: str) -> str:
    """The short name for a name or an id in any letter case."""
    if not isinstance(text, str):
        raise TypeError(f"a game is named by a string such as 'flappy', not {text!r}")
    wanted = text.strip().lower()
    if wanted in _ids:
        return wanted
    for name in game_names():
        if wanted in (name, _ids[name].lower(), _ids[name].lower().rpartition("/")[2]):
            return name
    nearest = difflib.get_close_matches(wanted.rpartition("/")[2].partition("-v")[0], _ids, n=1)
    hint = f"Did you mean {nearest[0]} ({_ids[nearest[0]]})? " if nearest else ""
    raise ValueError(f"unknown game {text!r}. {hint}The games are {', '.join(_ids)}.")


def load_game(name: str) -> Game:
    """The game for a name or an id. This imports Numba but compiles nothing."""
    name = game_name(name)
    source = _sources[name]
    game = pkgutil.resolve_name(source) if isinstance(source, str) else source
    if game.id != _ids[name]:
        raise ValueError(f"the game registered as {_ids[name]} calls itself {game.id}")
    return game
