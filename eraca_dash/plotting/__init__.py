"""The theme, axes, marks, hexagons and the view state."""
