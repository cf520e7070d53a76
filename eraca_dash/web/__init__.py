"""The dashboard: the app factory, access, and one module for each page."""
