# Memory, time and threads come from the rules: they follow input size and grow on each retry.
executor: slurm
jobs: 100
cores: 8 # the most that one Slurm job gets; the submitting host's count would apply otherwise
local-cores: 1
retries: 2
latency-wait: 60
rerun-incomplete: true
scheduler: greedy

# Even a trivial Slurm job takes seconds, so small ones travel together. The rule `descriptors`
# stays alone: a group asks for the sum of its jobs' resources, which would be a GPU for each.
groups:
  inspection: inspection
  manifest: manifest
  split: manifest
  taxonomy: taxonomy
  similarity: taxonomy
  codebook: codebook
  classic_descriptors: descriptors
  features: features
  imported: imported
  fusion: fusion
  cosine: pca
  unknowns: unknowns
  pca: pca
  metric: fit
  predictions: fit
  annotations: annotations
  classification_table: tables
  semantics_table: tables
  retrieval_table: tables
  unknowns_table: tables
  annotation_table: tables
  concept_table: tables
group-components:
  inspection: 8
  manifest: 8
  taxonomy: 8
  codebook: 4
  descriptors: 16
  features: 8
  imported: 8
  fusion: 4
  unknowns: 8
  pca: 16
  fit: 16
  annotations: 4
  tables: 32
