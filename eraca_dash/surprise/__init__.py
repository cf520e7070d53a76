"""Projections of attributes over time, and the designs that broke them."""
