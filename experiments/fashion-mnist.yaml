# All 70,000 Fashion-MNIST images. First: python scripts/make_fashion.py downloads/fashion-mnist
output: results/fashion-mnist
shard_size: 5000

datasets:
  fashion-mnist:
    manifest: downloads/fashion-mnist/manifest.csv
    concepts: data/fashion/concepts.csv

classification:
  features: [gist]
  methods: [knn, snca]
  seeds: [0]
  controls: []
