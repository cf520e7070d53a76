"""Simulated writers of story ideas, with and without a simulated tool, to practise on.

`python -m eraca_dash.stories FOLDER` writes their ideas as tables.
"""
