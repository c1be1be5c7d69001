"""`arcade-envs list`."""

from rich import box
from rich.table import Table
from rich.text import Text

from arcade_agents.cli.common import console
from arcade_envs.core.registry import game_ids, game_name, load_game


def list_games() -> None:
    """List the games. A short name means the newest version, and an older one goes by its id."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Game", "Id", "Actions", "Inputs", "About"):
        table.add_column(heading, no_wrap=heading != "About")
    for game in map(load_game, game_ids()):
        cells = (game_name(game.id), game.id, len(game.actions), len(game.observations), game.summary)
        table.add_row(*(Text(str(cell)) for cell in cells))
    console.print(table)
