"""Rewrites the tables on each game's page from the code. Run it after changing a game."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import arcade_envs
from arcade_envs.core.game import LEVELS, Game

PAGES = Path(__file__).parent / "games"
START, END = "<!-- tables: written by docs/generate.py -->", "<!-- end of tables -->"


def table(title: str, heading: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = ("| " + " | ".join(map(str, cells)) + " |" for cells in (heading, ["---"] * len(heading), *rows))
    return f"## {title}\n\n" + "\n".join(lines)


def observation_rows(game: Game) -> Iterable[Sequence[object]]:
    """One row for each run of numbered entries."""
    entries = enumerate(game.observations.items())
    for (_, meaning), group in itertools.groupby(entries, lambda e: (re.sub(r"\d+", "", e[1][0]), e[1][1])):
        indices, names = zip(*((index, f"`{name}`") for index, (name, _) in group), strict=True)
        if len(indices) == 1:
            yield indices[0], names[0], meaning
        else:
            yield f"{indices[0]} to {indices[-1]}", f"{names[0]} to {names[-1]}", meaning


def tables(game: Game) -> str:
    facts = [
        game.id,
        "{} x {}".format(*game.size),
        f"{game.max_frames:,}",
        ", ".join(game.analogue) or "none",
    ]
    varying = [param for param in game.params if isinstance(param.default, tuple)]
    sections = [
        table("At a glance", ["Id", "Field", "Frame limit", "Analogue axes"], [facts]),
        table("Actions", ["Index", "Action"], enumerate(game.actions)),
        table("State observation", ["Index", "Name", "Meaning"], observation_rows(game)),
        table(
            "Parameters",
            ["Name", "At difficulty 0", "Range", "Meaning"],
            (
                [f"`{p.name}`", f"{p.by_level[0]:g}", f"{p.low:g} to {p.high:g}", p.meaning]
                for p in game.params
            ),
        ),
    ]
    if varying:
        rows = ([f"`{param.name}`", *(f"{value:g}" for value in param.by_level)] for param in varying)
        sections.append(table("Difficulties", ["Parameter", *range(LEVELS)], rows))
    return "\n\n".join(sections)


def page(name: str) -> str:
    """The game's page as it should be."""
    before, _, rest = (PAGES / f"{name}.md").read_text(encoding="utf-8").partition(START)
    return f"{before}{START}\n\n{tables(arcade_envs.load_game(name))}\n\n{END}{rest.partition(END)[2]}"


if __name__ == "__main__":
    for path in PAGES.glob("*.md"):
        path.write_text(page(path.stem), encoding="utf-8")
