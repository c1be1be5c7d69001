"""Breakout's baselines."""
