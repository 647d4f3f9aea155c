"""The stages of rules/images.smk."""
