# Memory, time and threads come from the rules: they follow input size and grow on each retry.
executor: slurm
jobs: 100
cores: 8 # the most that one Slurm job gets; the submitting host's count would apply otherwise
local-cores: 1
retries: 2
latency-wait: 60
rerun-incomplete: true
keep-incomplete: true # outputs are written whole, so those of a failed group's other jobs stay
scheduler: greedy
slurm-init-seconds-before-status-checks: 5 # the plugin adds 10 whenever nothing has finished

# Even a trivial Slurm job takes seconds, so small ones travel together. The rule `descriptors`
# stays alone: a group asks for the sum of its jobs' resources, which would be a GPU for each.
groups:
  inspection: inspection
  manifest: dataset
  split: dataset
  taxonomy: dataset
  similarity: dataset
  codebook: dataset
  classic_descriptors: descriptors
  features: features
  imported: imported
  look_alikes: fusion
  fusion: fusion
  cosine: pca
  pca: pca
  unknowns: unknowns
  metric: fit
  predictions: fit
  neighbourhoods: start
  global_metric: start
  label_metrics: label_metrics
  annotations: annotations
  model: models
  classification_table: results
  semantics_table: results
  retrieval_table: results
  unknowns_table: results
  annotation_table: results
  gains_table: results
  keyword_table: results
  dataset_table: results
  concept_table: results
  audit: results
  classification_figures: results
  annotation_figures: results
  report: results
group-components:
  inspection: 8
  dataset: 8
  descriptors: 16
  features: 12
  imported: 8
  fusion: 8
  pca: 16
  unknowns: 8
  fit: 24
  start: 4
  label_metrics: 2
  annotations: 5
  models: 4
  results: 32
