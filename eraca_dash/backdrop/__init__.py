"""The hexagon grid, the binning kernel and the precomputed counts."""
