"""The built-in games. Each folder holds the same files: rules, observation, drawing and art."""

BUILT_IN = {
    "Arcade/Shooter-v0": "shooter",
    "Arcade/Flappy-v0": "flappy",
    "Arcade/Breakout-v0": "breakout",
    "Arcade/Spacewar-v0": "spacewar",
    "Arcade/Collector-v0": "collector",
}
"""Each id with its folder, which has the same name here and in `arcade_agents.baselines`."""
