"""Running users' own generators and metrics."""
