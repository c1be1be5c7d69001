"""After a student edits a size in the rules, the art follows it and the scripted agent still plays.

The edited copy runs as plain Python, where NumPy checks every index.
"""

import importlib
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from arcade_agents.baselines import baseline_file
from arcade_envs import games, load_game
from arcade_envs.graphics.canvas import CANVAS, SPRITE


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Gives a game's copy, and its scripted agent's, with one match of a pattern replaced in the rules."""

    def copy(name, pattern, replacement):
        (tmp_path / "edited").mkdir()
        for path in [*(Path(games.__file__).parent / name).glob("*.py"), baseline_file(name, "scripted.py")]:
            text = path.read_text(encoding="utf-8").replace(f"arcade_envs.games.{name}", "edited")
            if path.name == "rules.py":
                text, count = re.subn(pattern, replacement, text, count=1, flags=re.M)
                assert count == 1
            (tmp_path / "edited" / path.name).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module("edited").GAME, importlib.import_module("edited.scripted").play

    yield copy
    for module in [name for name in sys.modules if name.partition(".")[0] == "edited"]:
        del sys.modules[module]


def started(game):
    s = np.zeros(1, game.state)[0]
    for param in game.params:
        s.params[param.name] = param.by_level[-1]
    game.reset(s)
    return s


def sprites_drawn(game, s):
    canvas, look = np.zeros(1, CANVAS)[0], game.look
    for canvas.small in (False, True):
        for layer in (look.behind, look.draw, look.in_front, look.hitboxes):
            layer(s, canvas, 0)
    items = canvas["items"][: canvas["count"]]
    return set(items["code"][items["kind"] == SPRITE].tolist())


def sizes(game, name):
    sprite = game.look.sheet.sprites[game.look.sheet.codes[name]]
    return np.array([sprite.full().size, sprite.small().size])


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "sprite", "growth"),
    [
        ("breakout", r"^ROWS, COLUMNS = 10, 8", "ROWS, COLUMNS = 14, 9", "brick", (1, 1)),
        ("breakout", r"^(BRICK_WIDTH, BRICK_HEIGHT) = 20, 10", r"\1 = 30, 5", "brick", (1.5, 0.5)),
        ("spacewar", r"^SHIP_SIZE = \(16.0, 8.0\)", "SHIP_SIZE = (32.0, 16.0)", "pointer", (2, 2)),
        ("shooter", r"^SHIP_SIZE = 39", "SHIP_SIZE = 78", "ship", (2, 2)),
        ("flappy", r"^BIRD_RADIUS = 15.0", "BIRD_RADIUS = 30.0", "bird", (2, 2)),
        ("flappy", r"^PIPE_WIDTH = 20.0", "PIPE_WIDTH = 60.0", "pipe", (3, 1)),
        ("collector", r'"cherry", 5, 50', '"cherry", 5, 100', "treat 0", (2, 2)),
        (
            "collector",
            r'^ +Kind\("pretzel".*',
            r'\g<0>\n\g<0>\n    Kind("pie", 20, 40, 90, 99),',
            "treat 0",
            (1, 1),
        ),
    ],
)
@np.errstate(over="ignore")  # the random stream wraps round
def test_art_and_the_scripted_agent_follow_an_edit(edited, name, pattern, replacement, sprite, growth):
    game, play = edited(name, pattern, replacement)
    assert (sizes(game, sprite) == sizes(load_game(name), sprite) * growth).all()

    s, sketch, drawn = started(game), started(game), set()
    observation = np.zeros(len(game.observations), np.float32)
    for _ in range(4):
        game.observe(s, 0, observation)
        controls = [play(observation, 4, sketch)] * game.seats
        for _ in range(30):
            if not s.terminated:
                s.frame += 1
                game.tick(s, *controls)
        drawn |= sprites_drawn(game, s)
    sheet = game.look.sheet
    assert drawn <= set(range(len(sheet.sprites)))
    for code in drawn | {sheet.codes[each] for each, _ in game.look.legend}:
        assert sheet.sprites[code].full().solid.any()
