"""A stage is a function `run`. Its positional arguments are its rule's inputs, by name, and its
keyword-only ones are the job's parameters. The subfolders mirror the rule files."""
