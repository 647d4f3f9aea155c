"""The stages of rules/annotation.smk."""
