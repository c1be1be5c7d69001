"""Sweeps on local processes and on a real Ray cluster."""

import contextlib
import csv
import dataclasses
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest

from arcade_agents import evaluate, load
from arcade_agents.evaluation.result import format_score
from arcade_agents.sweep import Result, plan_sweep, run_sweep
from arcade_agents.sweep.report import write_report
from arcade_envs import game_ids, register_game
from arcade_envs.core import registry

EXAMPLES = Path(__file__).parents[2] / "examples"
NOT_A_NUMBER = "=1+<b>2</b>"
CLUSTER = """
import sys, time
from ray.cluster_utils import Cluster

cluster = Cluster()
node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "dashboard_agent_listen_port": 0}
cluster.add_node(include_dashboard=False, ray_client_server_port=int(sys.argv[1]), **node)
cluster.add_node(**node)
print("ready at", cluster.address, flush=True)
time.sleep(900)
"""


@pytest.fixture(scope="module")
def jobs(tiny):
    vary = {"params.gravity": [NOT_A_NUMBER, 0.25]}
    return plan_sweep(
        ["flappy"], steps=1024, seeds=[0, 1], levels=[1], vary=vary, hyperparameters=tiny, episodes=5
    )


@pytest.fixture(scope="module")
def swept(jobs, tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return out, run_sweep(jobs, out, workers=1)


def rows_of(folder):
    return list(csv.DictReader((folder / "results.csv").read_text().splitlines()))


def test_a_grid_has_a_job_for_each_combination():
    vary = {"algo": ["ppo", "a2c"], "gamma": [0.9, 0.99, 0.99], "frameskip": [2]}
    jobs = plan_sweep(["flappy", "Breakout"], steps=10, seeds=[0, 1], levels=[0, 3], vary=vary)
    assert len({job.name for job in jobs}) == len(jobs) == 2 * 2 * 2 * 2 * 2
    last = jobs[-1].settings
    assert (last.game, last.algo, last.recipe["gamma"], last.recipe["levels"]) == (
        "breakout",
        "a2c",
        0.99,
        [3],
    )
    assert (last.options["frameskip"], last.options["num_threads"]) == (2, 1)
    assert plan_sweep(["flappy"], steps=11)[0].name != plan_sweep(["flappy"], steps=10)[0].name


def test_an_edited_rule_makes_a_new_job(tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLES / "sixth_game" / "sheepdog", tmp_path / "edited")
    (folder / "__init__.py").write_text("")
    game_ids()
    for table in ("_sources", "_newest", "_baselines"):
        monkeypatch.setattr(registry, table, dict(getattr(registry, table)))
    monkeypatch.syspath_prepend(tmp_path)
    register_game("Example/Sheepdog-v0", "edited.game:GAME")
    del gym.registry["Example/Sheepdog-v0"]
    rules, names = (folder / "game.py").read_text(), []
    for text in (rules, rules.replace(" + ", " - ", 1), rules.replace("\n", "\r\n")):
        (folder / "game.py").write_bytes(text.encode())
        names.append(plan_sweep(["sheepdog"], steps=1)[0].name)
    assert names[0] == names[2] != names[1]


def test_only_seeds_are_pooled_and_numpy_values_are_reported(tmp_path):
    vary = {"n_envs": np.array([64])}
    jobs = [job for steps in (1, 2) for job in plan_sweep(["flappy"], steps=steps, seeds=[0, 1], vary=vary)]
    results = [Result(job, tmp_path, np.full(2, 11.0 * job.settings.budget.steps)) for job in jobs]
    page = write_report(results, tmp_path).read_text()
    assert re.findall("n_envs=64</td><td>2</td><td>(.*?)<", page) == ["11.0", "22.0"]


def test_failed_jobs_are_reported_and_the_rest_go_on(swept):
    out, results = swept
    assert ["gravity must be" in (result.error or "") for result in results] == [True, True, False, False]
    last = results[-1]
    again = evaluate(load(last.folder), "flappy", 5, difficulty=1, params={"gravity": 0.25})
    np.testing.assert_array_equal(last.scores, again.scores)
    rows = rows_of(out)
    assert [bool(row["error"]) for row in rows] == [True, True, False, False]
    assert float(rows[-1]["mean"]) == again.mean
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")


class EndsItsWorker:
    def __reduce__(self):
        return os._exit, (1,)


def test_a_job_that_always_loses_its_worker_fails_alone(jobs, tmp_path):
    fatal = dataclasses.replace(jobs[2], hyperparameters={"gamma": EndsItsWorker()})
    outdated = dataclasses.replace(jobs[3], release="0.0.1")
    edited = dataclasses.replace(jobs[3], source="edited")
    first, second, third = run_sweep([fatal, outdated, edited], tmp_path, workers=1)
    assert "worker's code of Arcade/Flappy-v0" in third.error
    assert "lost 3 times" in first.error
    assert "not 0.0.1" in second.error


def test_the_users_text_stays_text(swept):
    page = (swept[0] / "report.html").read_text()
    assert "=1+&lt;b&gt;2" in page
    assert "<b>" not in page
    assert rows_of(swept[0])[0]["params.gravity"] == f"'{NOT_A_NUMBER}"


def test_finished_jobs_are_skipped_and_pooled(swept, jobs, tmp_path, command, tiny):
    out = shutil.copytree(swept[0], tmp_path / "again")
    for job, score in zip(jobs[2:], (10, 14), strict=True):
        path = out / "jobs" / job.name / "result.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"scores": [score] * 5}))
    fixed = [word for name, value in tiny.items() for word in ("--set", f"{name}={value}")]
    words = [
        "sweep",
        "flappy",
        "--steps",
        1024,
        "--seeds",
        "0-1",
        "--levels",
        1,
        "--episodes",
        5,
        "--out",
        out,
    ]
    code, printed = command(*words, "--vary", "params.gravity=.25", *fixed)
    assert code == 0
    assert "12.0" in printed
    assert "-13.4 to 37.4" in printed  # 12.706 standard errors of 2, on one degree of freedom
    for damage, cause in [('{"version": 99}', "version 99"), ("", "is empty"), ('{"version": 2}', "Delete")]:
        path.write_text(damage)
        code, printed = command(*words, "--vary", "params.gravity=.25", *fixed)
        assert (code, cause in printed, path.read_text()) == (1, True, damage)
        assert [row["mean"] for row in rows_of(out)] == ["10.0", ""]


def test_a_job_is_scored_on_held_out_levels_with_its_own_beside(tiny, tmp_path):
    options = {"num_levels": 1, "start_level": 5}
    jobs = plan_sweep(["collector"], steps=256, seeds=[0], options=options, hyperparameters=tiny, episodes=4)
    [result] = run_sweep(jobs, tmp_path)
    own = evaluate(load(result.folder), "collector", 4, **options)
    held_out = evaluate(load(result.folder), "collector", 4, num_levels=0, start_level=6)
    assert result.scores.tolist() == held_out.scores.tolist() != own.scores.tolist()
    assert result.training_scores.tolist() == own.scores.tolist()
    [row] = rows_of(tmp_path)
    assert (float(row["mean"]), float(row["training_mean"])) == (held_out.mean, own.mean)
    assert f"<td>{format_score(own.mean)}</td></tr>" in (tmp_path / "report.html").read_text()
    assert not list(tmp_path.glob(".arcade-envs-*"))


def test_a_damaged_log_costs_only_its_curve(swept, jobs, tmp_path):
    out = shutil.copytree(swept[0], tmp_path / "again")
    (out / "jobs" / jobs[2].name / "progress.csv").unlink()
    (out / "jobs" / jobs[3].name / "progress.csv").write_bytes(b"\xff" * 200_000)
    assert [result.error for result in run_sweep(jobs[2:], out)] == [None, None]


@pytest.mark.parametrize("theirs", [[], ["cleaning.txt"]])
def test_a_folder_of_the_users_is_refused_even_if_it_has_jobs(jobs, tmp_path, theirs):
    (tmp_path / "jobs").mkdir()
    for path in (tmp_path / "results.csv", *(tmp_path / "jobs" / name for name in theirs)):
        path.write_text("mine")
    with pytest.raises(FileExistsError, match="holds no sweep"):
        run_sweep(jobs, tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


@pytest.mark.parametrize("locked", [False, True])
def test_the_report_goes_beside_the_users_files_and_locked_ones(swept, jobs, tmp_path, monkeypatch, locked):
    out = shutil.copytree(swept[0], tmp_path / "again")
    files, pages, os_open = [out / name for name in ("report.html", "results.csv", "curves.png")], [], os.open

    def open_unless_locked(path, *arguments, **keywords):
        if Path(path) in files:
            raise PermissionError(13, "The file is being used by another process")
        return os_open(path, *arguments, **keywords)

    if locked:
        monkeypatch.setattr(os, "open", open_unless_locked)
    else:
        for path in files:
            path.write_text("mine")
    before = [path.read_bytes() for path in files]
    run_sweep(jobs[3:], out, on_report=pages.append)
    assert [path.read_bytes() for path in files] == before
    assert pages == [out / "report-0001.html"]
    assert "results-0001.csv has a row" in pages[0].read_text()
    assert jobs[3].name in (out / "results-0001.csv").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--seeds 3-1", "--seeds takes"),
        ("--seeds 0-9999", "number of jobs"),
        ("--levels 4", "a difficulty must be"),
        ("--vary gamma", "NAME=A,B"),
        ("--vary gama=0.9,0.99", "Did you mean 'gamma'"),
        ("--vary policy_layers=[64,64],[0]", "each of policy_layers"),
        ("flappy --vary params.gravty=0.2,0.3", "Did you mean 'gravity'"),
        ("--vary gamma=0.9 --set gamma=0.8", "both fixed and varied"),
        ("--option difficulty=2", "--levels"),
        ("--workers 0", "workers must be"),
        ("--ray local", "HOST:PORT"),
    ],
)
def test_a_mistake_stops_the_sweep_before_any_job(words, cause, command):
    code, printed = command("sweep", *words.split())
    assert (code, cause in printed) == (1, True)


def test_a_ray_address_where_nothing_listens_is_refused(jobs, tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match=r"no Ray cluster answers.*ray://HOST:10001"):
            run_sweep(jobs, tmp_path, ray=f"127.0.0.1:{reserved.getsockname()[1]}")


def test_a_machine_that_is_not_a_node_is_told_the_client_address(jobs, tmp_path, monkeypatch):
    def refuse(address, **_):  # as Ray does when it finds no node on this machine
        raise ConnectionError(f"Failed to connect to Ray cluster at {address}")

    monkeypatch.setattr("ray.init", refuse)
    with socket.create_server(("127.0.0.1", 0)) as head, pytest.raises(ConnectionError, match="ray://HOST"):
        run_sweep(jobs, tmp_path, ray=f"127.0.0.1:{head.getsockname()[1]}")


@contextlib.contextmanager
def started(words, log, **keywords):
    """A process that ends, with all of its descendants, when the block does."""
    with log.open("w") as file:
        process = subprocess.Popen(list(map(str, words)), stdout=file, stderr=subprocess.STDOUT, **keywords)
    try:
        yield process
    finally:
        for member in family([process]):
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def family(processes):
    heads = [psutil.Process(process.pid) for process in processes if process.poll() is None]
    return heads + [child for head in heads for child in head.children(recursive=True)]


def wait_for(find, process, log):
    deadline = time.monotonic() + 240
    while not (found := find()):
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return found


def training_worker(processes):
    """A descendant that holds a run folder's lock, and so is in the middle of a job."""
    for member in family(processes):
        with contextlib.suppress(psutil.Error):
            if any(Path(file.path).parent.name.startswith("arcade-envs-") for file in member.open_files()):
                return member
    return None


def sockets_of(processes):
    found = []
    for member in family(processes):
        with contextlib.suppress(psutil.Error):
            found += member.net_connections()
    return found


def sweep_words(out, *more):
    grid = [
        "collector",
        "--steps",
        200_000,
        "--seeds",
        "0-2",
        "--episodes",
        10,
        "--set",
        "validation_episodes=2",
    ]
    return [sys.executable, "-m", "arcade_agents", "sweep", *grid, "--out", out, *more]


def check_same_results(first, second):
    ours, theirs = ([row | {"seconds": ""} for row in rows_of(folder)] for folder in (first, second))
    assert ours == theirs
    assert [row["error"] for row in ours] == [""] * 3
    for row in ours:
        agent = Path("jobs", row["job"], "best.safetensors")
        assert (first / agent).read_bytes() == (second / agent).read_bytes()


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    subprocess.run(list(map(str, sweep_words(out, "--workers", 1))), check=True, capture_output=True)
    return out


@pytest.mark.slow
def test_local_workers_open_no_port_and_a_lost_ones_job_is_retried(undisturbed, tmp_path):
    log, crowded = tmp_path / "log", os.environ | {"OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "8"}
    with started(sweep_words(tmp_path / "out", "--workers", 2), log, env=crowded) as sweep:
        worker = wait_for(lambda: training_worker([sweep]), sweep, log)
        assert not sockets_of([sweep])
        assert worker.environ()["OMP_NUM_THREADS"] == worker.environ()["OPENBLAS_NUM_THREADS"] == "1"
        worker.kill()
        assert sweep.wait(240) == 0, log.read_text()
    check_same_results(tmp_path / "out", undisturbed)


@pytest.mark.slow
def test_workers_end_with_a_sweep_that_is_killed(tmp_path):
    log, out = tmp_path / "log", tmp_path / "out"
    with started(sweep_words(out, "--workers", 2, "--steps", 10**10), log) as sweep:
        wait_for(lambda: training_worker([sweep]), sweep, log)
        members = family([sweep])
        sweep.kill()
        sweep.wait()
        deadline = time.monotonic() + 60
        while (alive := list(filter(is_alive, members))) and time.monotonic() < deadline:
            time.sleep(0.05)
        for member in alive:
            member.kill()
    assert not alive
    assert {path.name for path in out.rglob("*")} <= {".lock", "jobs"}


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
@pytest.mark.parametrize("as_client", [False, True])
def test_a_ray_cluster_that_loses_a_worker_gives_the_local_results(undisturbed, tmp_path, as_client):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with contextlib.ExitStack() as stack:
        # Not under tmp_path, because Ray's sockets need short paths.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        env = os.environ | runpy.run_path(str(EXAMPLES / "loopback.py"))["loopback_environment"](home)
        env |= {"RAY_TMPDIR": str(home)}
        log, elsewhere = tmp_path / "cluster.log", tmp_path / "elsewhere"
        elsewhere.mkdir()
        words = [sys.executable, "-c", CLUSTER, port]
        cluster = stack.enter_context(started(words, log, env=env, cwd=elsewhere))
        ready = wait_for(lambda: re.search(r"ready at (127\.0\.0\.1:\d+)", log.read_text()), cluster, log)
        wait_for(lambda: any(each.laddr.port == port for each in sockets_of([cluster])), cluster, log)
        address = f"ray://127.0.0.1:{port}" if as_client else ready[1]

        # The sweep's folder is a relative path that only the driver knows.
        log = tmp_path / "sweep.log"
        sweep = stack.enter_context(started(sweep_words("out", "--ray", address), log, env=env, cwd=tmp_path))
        worker = wait_for(lambda: training_worker([cluster]), sweep, log)
        worker.kill()
        addresses = {
            end.ip for each in sockets_of([cluster, sweep]) for end in (each.laddr, each.raddr) if end
        }
        assert sweep.wait(240) == 0, log.read_text()
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not list(elsewhere.iterdir())
    check_same_results(tmp_path / "out", undisturbed)
