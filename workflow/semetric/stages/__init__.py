"""The workflow's jobs: each reads artifacts, calls the library and writes one artifact."""
