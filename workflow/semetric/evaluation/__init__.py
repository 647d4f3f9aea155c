"""Answers and truth in; scores, intervals and verdicts out."""
