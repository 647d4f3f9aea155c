"""From a config to the jobs that it asks for. Imported by the Snakefile, so kept light."""
