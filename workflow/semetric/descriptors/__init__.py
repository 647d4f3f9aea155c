"""Image in, vector out."""
