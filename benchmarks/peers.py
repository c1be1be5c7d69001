"""Prints the peers' steps a second as JSON. `speed.py --peers` runs this in the peers' own environment."""

import json

import envpool
import flappy_bird_gymnasium  # noqa: F401  (registers its id)
import gymnasium as gym
import minatar.gym
from timing import batch, rates, single

PIXEL_BATCH = 64


def pool(task: str) -> object:
    envs = envpool.make(task, env_type="gymnasium", num_envs=PIXEL_BATCH)
    return batch(envs, PIXEL_BATCH, envs.action_space.n, warm_up=100)


if __name__ == "__main__":
    minatar.gym.register_envs()
    works = {
        "MinAtar Breakout": single(gym.make("MinAtar/Breakout-v1")),
        "flappy-bird-gymnasium": single(gym.make("FlappyBird-v0", use_lidar=False)),
        "EnvPool Procgen": pool("StarpilotEasy-v0"),
        "EnvPool Atari": pool("Breakout-v5"),
    }
    print(json.dumps(rates(works, rounds=3)))
