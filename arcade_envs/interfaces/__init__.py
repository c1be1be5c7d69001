"""Thin adapters over the engine: Gymnasium, Stable-Baselines3 and PettingZoo."""
