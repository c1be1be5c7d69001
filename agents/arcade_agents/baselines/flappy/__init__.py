"""Flappy's baselines."""
