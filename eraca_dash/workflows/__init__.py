"""Whole jobs, shared by the dashboard, the command line and notebooks."""
