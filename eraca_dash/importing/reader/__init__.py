"""Users' tables in, columns named by role out."""
