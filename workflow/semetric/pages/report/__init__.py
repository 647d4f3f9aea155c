"""The workflow's report, with its tables and figures."""
