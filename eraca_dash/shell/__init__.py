"""The Dash app, and what every page is built from."""
