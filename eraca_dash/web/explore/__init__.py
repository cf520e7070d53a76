"""The parts of the Explore pages: their sidebar, details panel and table."""
