"""Users' files, read into one checked table of items and its taxonomy."""
