"""Several keywords per image: distances, annotators, protocols and scores."""
