"""What an artifact is: a text, a tile map or a picture."""
