"""Image files, read into the picture that a viewer shows."""
