"""A task: a game with every setting that decides what is played, seen and scored."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from arcade_envs.core.registry import game_id, game_name
from arcade_envs.engine.options import MAX_LEVEL, SHAPING_OPTIONS, Options

NOT_OF_THE_TASK = ("render_mode", "opponent", "num_threads")


@dataclass(frozen=True)
class Task:
    """It travels whole from training through the agent file to evaluation, so that no part is dropped."""

    game: str
    """The id. A short name is turned into one."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Environment options as plain numbers, text and dicts. Those left out have their defaults."""

    def __post_init__(self) -> None:
        options = {name: value for name, value in self.options.items() if name not in NOT_OF_THE_TASK}
        Options.parse(options)
        object.__setattr__(self, "game", game_id(self.game))
        object.__setattr__(self, "options", json.loads(json.dumps(options, default=_plain)))

    @property
    def name(self) -> str:
        return game_name(self.game)

    @property
    def parsed(self) -> Options:
        return Options.parse(self.options)

    @property
    def view(self) -> dict[str, Any]:
        """The options that decide what an agent sees and does."""
        return view_of(self.options)

    def with_options(self, changes: Mapping[str, Any]) -> "Task":
        """Parameters change one by one, and empty `params` puts them all back."""
        options = {**self.options, **changes}
        ours, theirs = self.options.get("params"), changes.get("params")
        if ours and theirs and isinstance(theirs, Mapping):
            options["params"] = {**ours, **theirs}
        return Task(self.game, options)

    def held_out(self) -> "Task":
        """This task on levels that it does not draw itself. Unlimited levels never repeat, so they stay."""
        options = self.parsed
        if not options.num_levels:
            return self
        after = min(options.start_level + options.num_levels, MAX_LEVEL)
        return self.with_options({"num_levels": 0, "start_level": after})

    def pairs(self) -> list[str]:
        """The options that differ from the defaults, each as the `NAME=VALUE` that `--option` takes."""
        changed = self.parsed.changed()
        params = changed.pop("params", None) or {}
        changed |= {f"params.{name}": value for name, value in params.items() if value is not None}
        return [f"{name}={as_text(value)}" for name, value in changed.items()]


def view_of(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in SHAPING_OPTIONS}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if not hasattr(value, "tolist"):
        raise ValueError(f"an option is a number, text or a dict of them, not {value!r}")
    return value.tolist()


def as_text(value: Any) -> str:
    """A value as `--set` and `--option` take it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def parse_settings(pairs: Iterable[str] | None) -> dict[str, Any]:
    """`NAME=VALUE` pairs as a dict. Values are JSON or plain text, and `a.b=1` gives `{"a": {"b": 1}}`."""
    settings: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise ValueError(f"expected NAME=VALUE, not {pair!r}")
        group, dot, member = name.partition(".")
        if dot and not isinstance(settings.setdefault(group, {}), dict):
            raise ValueError(f"{group} is set both as a whole and by {name}")
        (settings[group] if dot else settings)[member if dot else name] = parse_value(text)
    return settings


def parse_value(text: str) -> Any:
    words = {"true": True, "false": False, "none": None}
    try:
        return words[text.lower()] if text.lower() in words else json.loads(text)
    except (ValueError, RecursionError):
        try:
            return float(text)  # such as .5, which JSON forbids
        except ValueError:
            return text
