"""Each game's scripted agent, recipes, reference scores and weights."""
