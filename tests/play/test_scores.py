"""The high score file."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcade_envs import game_names, load_game
from arcade_envs.play import scores
from arcade_envs.play.scores import HighScores
from limits import capped

FLAPPY = load_game("flappy")
SOUND = {"format": "arcade-envs high scores", "version": 1, "last_name": "ADA", "tables": {}}


def test_the_best_five_are_kept_and_a_tie_goes_to_the_older(tmp_path):
    kept = HighScores(tmp_path, pytest.fail)
    for name, score in zip("ABCDEFG", [3, 9, 1, 9, 4, 2, 5], strict=True):
        kept.add(FLAPPY, 1, name, score)
    again = HighScores(tmp_path, pytest.fail)
    assert again.table(FLAPPY, 1) == [("B", 9), ("D", 9), ("G", 5), ("E", 4), ("A", 3)]
    assert [again.place_for(FLAPPY, 1, score) for score in (10, 9, 3)] == [0, 2, None]
    assert [again.place_for(FLAPPY, 0, score) for score in (1, 0, -25)] == [0, None, None]
    assert again.last_name == "G"


def test_windows_saving_at_once_lose_no_score(tmp_path):
    tables = [(load_game(name), level) for name in game_names() for level in (0, 3)]
    reports = []
    windows = [HighScores(tmp_path, reports.append) for _ in range(3)]

    def save(number):
        for game, level in tables:
            windows[number].add(game, level, f"W{number}", number + 1)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(save, range(3)))
    final = HighScores(tmp_path, reports.append)
    assert [final.table(*key) for key in tables] == [[("W2", 3), ("W1", 2), ("W0", 1)]] * len(tables)
    assert not reports


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"format": "arc',
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b" " * 2**21,
        json.dumps({**SOUND, "tables": {"x": [{"name": "A", "score": "9"}]}}).encode(),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_set_aside_every_time(tmp_path, damage):
    reports = []
    path = tmp_path / "high-scores.json"
    path.write_bytes(damage)
    kept = HighScores(tmp_path, reports.append)
    kept.add(FLAPPY, 0, "A", 1)
    path.write_bytes(damage)
    kept.add(FLAPPY, 0, "B", 2)
    aside = sorted(tmp_path.glob("*damaged*"))
    assert [file.read_bytes() for file in aside] == [damage] * 2
    assert all(str(file) in report for file, report in zip(aside, reports, strict=True))
    assert HighScores(tmp_path, pytest.fail).table(FLAPPY, 0) == [("B", 2), ("A", 1)]


def test_a_newer_file_is_left_alone(tmp_path):
    reports, newer = [], json.dumps({**SOUND, "version": 2, "tables": 0})
    (tmp_path / "high-scores.json").write_text(newer)
    kept = HighScores(tmp_path, reports.append)
    kept.add(FLAPPY, 0, "A", 1)
    assert (tmp_path / "high-scores.json").read_text() == newer
    assert reports[-1].startswith("The score was not saved")
    assert "version 2, which is newer" in reports[-1]
    assert kept.best(FLAPPY, 0) == 1


def test_a_folder_that_cannot_be_written_stops_nothing(tmp_path):
    reports = []
    (tmp_path / "file").touch()
    HighScores(tmp_path / "file" / "folder", reports.append).add(FLAPPY, 0, "A", 1)
    assert reports[0].startswith("The score was not saved")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_the_same(encoding, tmp_path):
    text = json.dumps(SOUND, indent=4).replace("\n", "\r\n")
    (tmp_path / "high-scores.json").write_bytes(text.encode(encoding))
    assert HighScores(tmp_path, pytest.fail).last_name == "ADA"


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "score"]), inner),
    max_leaves=6,
)


@given(st.sampled_from(list(SOUND)), VALUES)
@capped()
def test_any_document_is_read_or_set_aside(tmp_path_factory, field, value):
    folder, reports = tmp_path_factory.mktemp("scores"), []
    (folder / "high-scores.json").write_text(json.dumps({**SOUND, field: value}))
    kept = HighScores(folder, reports.append)
    assert len(kept.last_name) <= scores.NAME_LENGTH
    assert reports or (folder / "high-scores.json").exists()
