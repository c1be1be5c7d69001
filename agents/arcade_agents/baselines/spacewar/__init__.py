"""Spacewar's baselines."""
