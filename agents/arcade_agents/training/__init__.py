"""Training on Stable-Baselines3: recipes, run folders, checkpoints and self-play."""
