"""Testing games: `contract` holds the suite that every game must pass, and `tools` its helpers."""
