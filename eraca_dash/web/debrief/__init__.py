"""The debrief's routes: the screen that a participant sees, and the researcher's side."""
