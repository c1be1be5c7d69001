"""`arcade-envs eval`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

import arcade_agents
from arcade_agents import Agent, Evaluation
from arcade_agents.agents.agent import MissingAgentError
from arcade_agents.agents.loading import built_in_name
from arcade_agents.cli.common import console, errors, open_game, say
from arcade_agents.cli.flags import Difficulty, EnvOptions, Opponent, Trusted, environment_options, path_flag
from arcade_agents.evaluation.result import format_score
from arcade_envs import game_names
from arcade_envs.core.checks import require_extra
from arcade_envs.engine.task import view_of
from arcade_envs.storage.formats import EVAL_JSON_VERSION


def evaluate(
    games: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GAME]...", help="The games (all, or a saved agent's own, unless given)."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="pretrained (the default), scripted, random, a run folder or a file. Repeat to compare."
        ),
    ] = None,
    episodes: Annotated[int, typer.Option(help="Whole episodes for each agent and game.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the episodes, which every agent shares.")] = 0,
    difficulty: Difficulty = None,
    opponent: Opponent = None,
    option: EnvOptions = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every episode's score.")] = False,
    plot: Annotated[Path | None, path_flag("FILE", "Draw to a .png, .svg or .pdf.")] = None,
    trusted: Trusted = False,
) -> None:
    """Score agents on episodes that training never sees. A trained agent plays its own task."""
    options = environment_options(option, difficulty)
    if plot is not None:
        require_extra("train", "matplotlib")
        from arcade_agents.evaluation import chart
        from arcade_agents.evaluation.figures import check_path

        check_path(plot)

    results = []
    for source, player in _line_up(
        games or [], agent or ["pretrained"], bool(opponent), view_of(options), trusted
    ):
        if opponent:
            options["opponent"] = arcade_agents.load(opponent, player.game, trusted=trusted)
        with errors.status(Text(f"{player.game}: {source}")):
            results.append((source, arcade_agents.evaluate(player, player.game, episodes, seed, **options)))

    if as_json:
        typer.echo(json.dumps(_report(results, seed, opponent)))
    else:
        console.print(_table(results))
        _say_settings(results, opponent)
    if plot is not None:
        chart.draw(results, plot)
        say(f"Drew {plot}", errors)


def _line_up(
    games: list[str], sources: list[str], duel: bool, view: dict[str, Any], trusted: bool
) -> list[tuple[str, Agent]]:
    """Every agent for every game, all loaded first so that a mistake costs no waiting."""
    names = [open_game(game).id for game in games]
    homes = {}
    if not names:  # each saved agent plays its own game, and the others join it there
        saved = [source for source in sources if not built_in_name(source)]
        homes = {source: arcade_agents.load(source, trusted=trusted, **view).task.game for source in saved}
        suitable = [name for name in game_names() if not duel or open_game(name).seats == 2]
        names = [open_game(game).id for game in homes.values() or suitable]
    players, skipped = [], []
    for name in dict.fromkeys(names):
        for source in dict.fromkeys(sources):
            try:
                if homes.get(source, name) == name:
                    players.append((source, arcade_agents.load(source, name, trusted=trusted, **view)))
            except MissingAgentError as error:
                if games:
                    raise
                skipped.append(error)
    if not players:
        raise skipped[0]
    for reason in skipped:
        say(f"Skipped: {reason}", errors)
    return players


def _report(results: list[tuple[str, Evaluation]], seed: int, opponent: str | None) -> dict[str, Any]:
    entries = []
    for source, result in results:
        options = {**result.options, **({"opponent": opponent} if opponent else {})}
        entries.append({"agent": source, **result.summary(), "options": options})
    return {"version": EVAL_JSON_VERSION, "seed": seed, "results": entries}


def _say_settings(results: list[tuple[str, Evaluation]], opponent: str | None) -> None:
    """A trained agent plays its own task, so the rows of one table may be for different ones."""
    against = [f"against {opponent}"] if opponent else []
    settings = [" ".join(result.settings + against) or "the default game" for _, result in results]
    if len(set(settings)) == 1:
        say(f"Settings: {settings[0]}")
        return
    say("The settings differ. To compare agents on one task, give it with --difficulty and --option.")
    for (source, result), words in zip(results, settings, strict=True):
        say(f"  {result.game}, {source}: {words}")


def _table(results: list[tuple[str, Evaluation]]) -> Table:
    first = results[0][1]
    caption = f"Episodes: {len(first.scores):,}. Normalised: random 0, scripted 1."
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=caption)
    table.add_column("Game", no_wrap=True)
    table.add_column("Agent", overflow="fold")
    for heading in ("Mean", "95% interval", "IQM", "Normalised"):
        table.add_column(heading, justify="right", no_wrap=True)
    for source, result in results:
        interval = "-" if result.interval is None else " to ".join(map(format_score, result.interval))
        normalised = "-" if result.normalised is None else f"{result.normalised:z.2f}"
        cells = (
            result.game,
            source,
            format_score(result.mean),
            interval,
            format_score(result.iqm),
            normalised,
        )
        table.add_row(*map(Text, cells))
    return table
