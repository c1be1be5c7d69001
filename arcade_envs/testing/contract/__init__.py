"""The contract suite: what every game must do, through every interface, as pytest tests."""

# ruff: noqa: E402
from collections.abc import Sequence

from arcade_envs import load_game
from arcade_envs.core.checks import require_extra

require_extra("testing", "pytest", "hypothesis", "stable_baselines3", "pettingzoo", "pygame")

import pytest

PARTS = ("batches", "checkers", "clones", "episodes", "inputs", "pictures", "seats", "settings")
pytest.register_assert_rewrite(*(f"{__name__}.{part}" for part in PARTS))

from arcade_envs.testing.contract.batches import Batches
from arcade_envs.testing.contract.checkers import Checkers
from arcade_envs.testing.contract.clones import Clones
from arcade_envs.testing.contract.episodes import Episodes
from arcade_envs.testing.contract.inputs import Inputs
from arcade_envs.testing.contract.pictures import Pictures
from arcade_envs.testing.contract.seats import Seats
from arcade_envs.testing.contract.settings import Settings


@pytest.mark.filterwarnings("error")
class GameContract(Checkers, Episodes, Settings, Inputs, Batches, Clones, Pictures, Seats):
    """Subclass this as `Test...`, and name the registered games to check in `games`."""

    games: Sequence[str]

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        games = [load_game(name) for name in self.games]
        if hasattr(Seats, metafunc.function.__name__):
            games = [game for game in games if game.seats == 2]
        metafunc.parametrize("game", games, ids=[game.name for game in games])

    @pytest.fixture(autouse=True)
    def _no_window(self, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
