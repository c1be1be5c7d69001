"""The arcade's three front doors. Each returns an `App`, ready to `run`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from arcade_envs.core.checks import check_int
from arcade_envs.core.game import LEVELS
from arcade_envs.core.registry import game_names, load_game
from arcade_envs.engine.options import stream_seeds
from arcade_envs.graphics.painter import Painter
from arcade_envs.play.app import App
from arcade_envs.play.match import Match
from arcade_envs.play.scenes.cabinet import Cabinet
from arcade_envs.play.scenes.lobby import Lobby, Rival
from arcade_envs.play.scenes.menu import Menu
from arcade_envs.play.scenes.start import Start
from arcade_envs.play.scenes.watching import AgentViewer, ReplayViewer
from arcade_envs.play.scores import HighScores
from arcade_envs.replay import Replay


def arcade(
    game: str | None = None,
    *,
    difficulty: int = 0,
    seed: int | None = None,
    opponents: Mapping[str, Any] | None = None,
    against: str | None = None,
    house_opponents: Callable[[str], Mapping[str, Any]] = lambda game: {},
    demo_agent: Callable[[str], Any] = lambda game: None,
    replays: Path | None = None,
    **window: Any,
) -> App:
    """The menu, which has each game's newest version, or the start screen of any `game`.

    `house_opponents(id)` gives the agents, by name, on offer for a game's second seat. `game` also offers
    `opponents`, and `against` is the one chosen at first. `demo_agent(id)` gives the agent that plays a
    preview. Games are saved into the folder `replays`.
    """
    chosen = None if game is None else load_game(game)
    difficulty = check_int("difficulty", difficulty, 0, LEVELS - 1)
    stream_seeds(seed, 1)  # bad input fails here, and not once someone has chosen a game
    if opponents and not chosen:
        raise ValueError("name the game that the opponents play")
    if replays:
        replays.mkdir(parents=True, exist_ok=True)
    games = [load_game(name) for name in game_names()]
    guests = {}
    for each in dict.fromkeys([*games, chosen]):
        if each and each.seats == 2:
            agents = {**house_opponents(each.id), **(opponents if opponents and each is chosen else {})}
            guests[each.id] = [Rival(name, agent) for name, agent in agents.items()]
    app = App("Arcade", **window)
    scores = HighScores(app.data_folder, app.report)
    lobby = Lobby(app, Cabinet(games, demo_agent), scores, difficulty, seed, replays, guests, against)
    app.push(Menu(lobby, game_names().index(chosen.name) if chosen else 0))
    if chosen:
        app.push(Start(lobby, chosen))
    return app


def agent_viewer(match: Match, name: str, **window: Any) -> App:
    """A window on a match whose first seat has an agent, called `name`."""
    painter = Painter(match.game)
    app = App(f"{match.game.title}: {name}", **window)
    app.push(AgentViewer(app, match, name, painter))
    return app


def replay_viewer(replay: Replay, **window: Any) -> App:
    painter = Painter(replay.game)
    app = App(f"{replay.game.title}: replay", **window)
    app.push(ReplayViewer(app, replay, painter))
    return app
