"""One label per image: methods, votes, backing off and scores."""
