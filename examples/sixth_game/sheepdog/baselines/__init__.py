"""Sheepdog's baselines."""
