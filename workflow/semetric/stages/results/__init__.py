"""The stages of rules/results.smk."""
