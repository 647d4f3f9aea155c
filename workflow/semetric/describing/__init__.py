"""Pictures to vectors, for the commands, Python and the workflow alike."""
