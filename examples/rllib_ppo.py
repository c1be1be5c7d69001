"""RLlib's PPO on Collector, with each env runner stepping one native batch.

RLlib pins its own Gymnasium, so give it a virtual environment of its own:

    pip install torch "ray[rllib]" .
    python examples/rllib_ppo.py [ITERATIONS]
"""

import os
import sys
import tempfile
from pathlib import Path

from loopback import loopback_environment


def train(iterations: int) -> None:
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig

    ray.init("local", num_cpus=2, include_dashboard=False)
    config = (
        PPOConfig()
        # The prefix makes every runner import arcade_envs, which registers the id.
        .environment("arcade_envs:Arcade/Collector-v0", env_config={"frameskip": 16, "num_threads": 1})
        .env_runners(
            num_env_runners=1,
            num_envs_per_env_runner=32,
            gym_env_vectorize_mode="vector_entry_point",  # the native batch, not 32 single environments
        )
        .training(train_batch_size_per_learner=7200, minibatch_size=240, num_epochs=4, lr=2e-3)
        .training(gamma=0.9, lambda_=0.9)
        .rl_module(model_config={"fcnet_hiddens": [64, 64]})
        .debugging(seed=0)
    )
    algorithm = config.build_algo()
    try:
        batches = algorithm.env_runner_group.foreach_env_runner(
            lambda runner: type(runner.env.unwrapped).__name__, local_env_runner=False
        )
        print(f"the runners step {', '.join(batches)}")
        for iteration in range(1, iterations + 1):
            results = algorithm.train()["env_runners"]
            print(
                f"iteration {iteration}: mean return {results.get('episode_return_mean', float('nan')):.2f}"
            )
    finally:
        algorithm.stop()
        ray.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(loopback_environment(Path(home)))
        train(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
