"""All that touches Stable-Baselines3 and torch, through their public names only."""
