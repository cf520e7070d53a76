"""Generators or conditions, side by side."""
