"""Collector's baselines."""
