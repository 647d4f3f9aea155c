"""Concept graphs and the similarity measures on them."""
