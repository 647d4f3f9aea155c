"""The stages of rules/descriptors.smk."""
