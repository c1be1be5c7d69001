"""How much faster two local workers finish a sweep than one, start-up and the report included.

python benchmarks/sweep.py [GAME] [--jobs 4] [--steps 5000000]
"""

import argparse
import subprocess
import sys
import tempfile
import time

from timing import print_table


def timed_sweep(game: str, jobs: int, steps: int, workers: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "arcade_agents", "sweep", game, "--out", out]
        command += [f"--seeds=1-{jobs}", f"--steps={steps}", f"--workers={workers}"]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="collector")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--steps", type=int, default=5_000_000)
    arguments = parser.parse_args()
    timed_sweep(arguments.game, 1, 1, 1)  # compiles the game
    times = {
        workers: timed_sweep(arguments.game, arguments.jobs, arguments.steps, workers) for workers in (1, 2)
    }
    rows = [
        [str(workers), f"{seconds:.1f}", f"{times[1] / seconds:.2f}x"] for workers, seconds in times.items()
    ]
    print_table(["Workers", "Seconds", "Speed-up"], rows)


if __name__ == "__main__":
    main()
