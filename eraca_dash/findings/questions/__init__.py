"""A file for each question. `features.QUESTIONS` lists them."""
