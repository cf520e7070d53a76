"""Timings beside peers, each as a ratio in one run. Run them with `make bench`."""
