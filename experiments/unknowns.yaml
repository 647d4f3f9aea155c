# Noticing classes that were left out of training.
output: results/unknowns
shard_size: 5000

descriptors:
  dinov2: {size: 112}

datasets:
  grocery:
    manifest: ../shared/data/grocery/manifest.csv
    taxonomy: ../shared/data/grocery/taxonomy.csv
  plankton:
    images: ../shared/data/plankton/images
    taxonomy: ../shared/data/plankton/taxonomy.csv

classification:
  features: [dinov2]
  methods: [auto]
  seeds: [0, 1, 2]
  controls: []
  unknowns: [auto, probe]
