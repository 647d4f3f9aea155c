"""The fitted classifier and tagger, and the model that holds them."""
