"""All that touches the insides of Stable-Baselines3 and torch."""
