"""The game contract and the engine that runs any game."""
