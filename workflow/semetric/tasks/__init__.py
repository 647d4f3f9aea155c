"""What users ask of a model. `Model` is their front."""
