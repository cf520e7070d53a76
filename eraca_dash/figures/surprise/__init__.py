"""The plots of the Surprise page."""
