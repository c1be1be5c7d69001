"""What a game is, and what its rules call."""
