# Search by meaning on CIFAR-100, against its controls.
output: results/search
shard_size: 5000

descriptors:
  dinov2: {size: 112}

datasets:
  cifar100n:
    manifest: ../shared/data/cifar100n/clean.csv
    taxonomy: ../shared/data/cifar100n/taxonomy.csv

classification:
  features: [dinov2]
  methods: [auto]
  seeds: [0, 1, 2]
  unknowns: []
