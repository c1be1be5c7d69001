"""A plain PyTorch loop on `gymnasium.make_vec`: advantage actor-critic learns Collector in seconds.

python examples/torch_a2c.py [UPDATES]
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import arcade_agents
import arcade_envs  # noqa: F401  (registers the ids)

NUM_ENVS, ROLLOUT, GAMMA = 256, 16, 0.97


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions + 1)
        )

    def forward(self, observations: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.layers(torch.from_numpy(observations))
        return outputs[..., :-1], outputs[..., -1]

    def predict(self, observations: np.ndarray) -> np.ndarray:
        """All that `arcade_agents.evaluate` needs."""
        with torch.no_grad():
            return self(observations)[0].argmax(-1).numpy()


def train(updates: int) -> ActorCritic:
    # With same-step resets every step is a real transition, so none needs masking.
    envs = gym.make_vec("Arcade/Collector-v0", num_envs=NUM_ENVS, autoreset_mode="SameStep")
    observations, _ = envs.reset(seed=0)
    model = ActorCritic(observations.shape[1], int(envs.single_action_space.n))
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(updates):
        rollout = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                actions = torch.distributions.Categorical(logits=model(observations)[0]).sample()
                following, rewards, terminated, truncated, info = envs.step(actions)
                if (cut := truncated & ~terminated).any():  # a time-out is no ending: add what was to come
                    rewards[cut] += GAMMA * model(np.stack(info["final_obs"][cut]))[1].numpy()
                rollout.append((observations, actions.numpy(), rewards, terminated | truncated))
                observations = following
            ahead = model(observations)[1].numpy()
        seen, chosen, returns, ended = map(np.stack, zip(*rollout, strict=True))
        for step in reversed(range(ROLLOUT)):
            ahead = returns[step] = returns[step] + GAMMA * ahead * ~ended[step]

        logits, values = model(seen)
        policy = torch.distributions.Categorical(logits=logits)
        advantages = torch.from_numpy(returns).float() - values
        gain = policy.log_prob(torch.from_numpy(chosen)) * advantages.detach() + 0.002 * policy.entropy()
        optimizer.zero_grad()
        (0.5 * advantages.square() - gain).mean().backward()
        optimizer.step()
    envs.close()
    return model


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    trained = train(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
    for name, agent in {"random": arcade_agents.load("random", "collector"), "trained": trained}.items():
        print(f"{name}: mean score {arcade_agents.evaluate(agent, 'collector').mean:.0f}")
