"""Stable-Baselines3's own CnnPolicy, learning Collector from pixels: python examples/sb3_pixels.py [STEPS]"""

import sys

from stable_baselines3 import PPO

import arcade_agents
from arcade_envs.sb3 import make_vec_env

OPTIONS = {"obs_type": "rgb", "image_size": 64, "frameskip": 12}


def main(steps: int) -> None:
    venv = make_vec_env("Arcade/Collector-v0", n_envs=64, seed=0, **OPTIONS)
    model = PPO(
        "CnnPolicy", venv, n_steps=16, batch_size=128, n_epochs=2, gamma=0.9, learning_rate=7e-4, seed=0
    )
    model.learn(steps)
    for name, agent in {"random": arcade_agents.load("random", "collector"), "trained": model}.items():
        print(f"{name}: mean score {arcade_agents.evaluate(agent, 'collector', 50, **OPTIONS).mean:.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 80_000)
