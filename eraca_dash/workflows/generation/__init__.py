"""Running users' own generators and metrics, here or on a cluster."""
