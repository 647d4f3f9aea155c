"""What users say of their labels' relations, and the labels' places under it."""
