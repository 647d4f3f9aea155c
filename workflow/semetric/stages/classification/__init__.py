"""The stages of rules/classification.smk."""
