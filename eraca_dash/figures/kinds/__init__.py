"""How a row shows as itself: one module for each kind."""
