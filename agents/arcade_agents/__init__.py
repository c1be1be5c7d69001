"""Baselines, training, evaluation and the command line for arcade-envs."""
