"""Images laid out for a person to decide: answers, training labels, or photos without either."""
