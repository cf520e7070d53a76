"""What a generator’s parameters do to its output, and which settings make what is wanted."""
