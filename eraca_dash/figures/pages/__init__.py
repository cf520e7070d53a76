"""One module for each page that can be drawn and exported."""
