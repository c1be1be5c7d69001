"""`arcade-envs crossplay`."""

import contextlib
import json
import math
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from arcade_agents.agents.agent import MissingAgentError
from arcade_agents.cli.common import console, open_game, say
from arcade_agents.cli.flags import EnvOptions, Trusted, environment_options
from arcade_envs import game_names, load_game
from arcade_envs.core.registry import game_name

if TYPE_CHECKING:
    from arcade_agents.crossplay import CrossPlay


def crossplay(
    game: Annotated[str | None, typer.Argument(help="A game for two (the first, unless given).")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="A run, a file, 'pretrained' or 'random'; repeat it for more.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Games for each pair.")] = 200,
    seed: Annotated[int, typer.Option(help="Picks the evaluation episodes.")] = 0,
    option: EnvOptions = None,
    trusted: Trusted = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Rate agents against each other, the scripted agent and the built-in opponent at each difficulty."""
    from arcade_agents import load
    from arcade_agents.crossplay import cross_play

    name = game_name(open_game(game or next(each for each in game_names() if load_game(each).seats == 2)).id)
    agents = {source: load(source, name, trusted=trusted) for source in agent or ["pretrained"]}
    with contextlib.suppress(MissingAgentError):
        agents.setdefault("scripted", load("scripted", name))
    result = cross_play(agents, name, episodes, seed, **environment_options(option, None))
    if as_json:
        counts = {"wins": result.wins.tolist(), "draws": result.draws.tolist()}
        report = {"game": name, "settings": result.settings, "players": result.names, **counts}
        print(json.dumps({**report, "ratings": result.ratings}))
    else:
        console.print(_table(result))
        console.print(f"Wins less losses a game for the row's player, over {episodes:,} games a pair.")
        say(f"Settings: {' '.join(result.settings) or 'the default game'}")


def _table(result: "CrossPlay") -> Table:
    from arcade_agents.crossplay import BUILT_IN

    ratings = list(result.ratings.values())
    order = sorted(range(len(ratings)), key=lambda player: -ratings[player])
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("")
    table.add_column("Player", overflow="fold")
    for heading in ("Rating", *(f"v {rank}" for rank in range(1, len(order) + 1))):
        table.add_column(heading, justify="right", no_wrap=True)
    for rank, player in enumerate(order, 1):
        cells = ["" if math.isnan(score) else f"{score:+.2f}" for score in result.scores[player, order]]
        name = result.names[player]
        shown = f"difficulty {BUILT_IN.index(name)}" if name in BUILT_IN else name
        table.add_row(str(rank), Text(shown), f"{ratings[player]:.0f}", *cells)
    return table
