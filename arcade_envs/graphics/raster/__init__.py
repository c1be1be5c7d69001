"""The compiled rasteriser that paints pixel observations."""
