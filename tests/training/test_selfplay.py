"""Self-play and cross-play."""

import json

import numpy as np
import pytest
import torch

from arcade_agents import evaluate, load
from arcade_agents.crossplay import CrossPlay, cross_play
from arcade_agents.training.learner import Learner
from arcade_agents.training.settings import Budget, Settings


def test_the_batch_faces_built_in_levels_the_script_and_earlier_selves(tiny):
    mix = {"self_play": 0.5, "scripted_play": 0.25, "levels": [0, 1, 2, 3]}
    pool = {"pool_every": 256, "pool_size": 3, "pool_seats": 2}
    settings = Settings.plan("spacewar", "ppo", 0, Budget(steps=10**4), {}, tiny | mix | pool)
    learner = Learner(settings, torch.device("cpu"))
    learner.reset()
    for _ in range(6):
        learner.learn_round()
    learner.close()
    seated = {tuple(pilot.rows[pilot.seated]): pilot.agent for pilot in learner.env.engine.rivals.agents}
    assert sorted(seated) == [(4, 5, 6, 7), (8, 9, 10, 11), (12, 13, 14, 15)]
    assert learner.env.get_attr("difficulty")[:4] == [0, 1, 2, 3]
    assert type(seated[4, 5, 6, 7]) is type(load("scripted", "spacewar"))
    assert seated[8, 9, 10, 11].provenance["steps"] == 6 * 256
    assert seated[12, 13, 14, 15].provenance["steps"] < 6 * 256
    assert len(learner.pool.members) == 3


def test_ratings_recover_known_strengths():
    truth = np.array([1300, 1000, 800])
    chances = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400))
    wins = (100_000 * chances * ~np.eye(3, dtype=bool)).round()
    ratings = CrossPlay(("strong", "level 0", "weak"), wins, np.zeros((3, 3))).ratings
    np.testing.assert_allclose(list(ratings.values()), truth, atol=1)


def test_cross_play_agrees_with_evaluate():
    agents = {name: load(name, "spacewar") for name in ("random", "scripted")}
    table = cross_play(agents, "spacewar", episodes=12)
    against_level_2 = evaluate(agents["scripted"], "spacewar", 12, difficulty=2).mean
    assert table.scores[1, table.names.index("level 2")] == pytest.approx(against_level_2)
    assert table.scores[1, 0] == -table.scores[0, 1] > 0
    assert np.isnan(table.scores[2:, 2:]).all()
    assert table.ratings["scripted"] > table.ratings["random"]


def test_the_crossplay_command(command):
    code, printed = command("crossplay", "--agent", "random", "--episodes", 4)
    assert code == 0
    assert all(name in printed for name in ("Rating", "random", "scripted", "difficulty 3"))
    printed = command("crossplay", "--agent", "random", "--episodes", 4, "--json")[1]
    assert json.loads(printed)["ratings"]["level 0"] == 1000
    code, printed = command("crossplay", "flappy", "--agent", "random")
    assert (code, "one seat" in printed) == (1, True)
