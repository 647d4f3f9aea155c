"""The page for checking answers and labels."""
