"""Ways to learn a space in which neighbours share a class."""
