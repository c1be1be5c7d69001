"""The controls at rest."""

from arcade_envs.core.controller import Controls

IDLE = Controls(0.0, 0.0, False)
