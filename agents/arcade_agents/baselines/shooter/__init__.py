"""Shooter's baselines."""
