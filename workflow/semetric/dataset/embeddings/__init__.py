"""Vectors that were computed elsewhere."""
