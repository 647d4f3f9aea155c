# auto against both baselines on five datasets, with the same defaults.
output: results/five-sets
shard_size: 5000

descriptors:
  dinov2: {size: 112}

datasets:
  caltech101-animals:
    images: ../shared/data/caltech101-animals
    concepts: data/concepts/caltech101-animals.csv
    note: A stand-in for Caltech40, of 39 Caltech-101 animals.
  imagenet20-tiny:
    images: ../shared/data/imagenet20-tiny
    note: A stand-in for ImageNet20, of 64 × 64 Tiny ImageNet images.
  grocery:
    manifest: ../shared/data/grocery/manifest.csv
    taxonomy: ../shared/data/grocery/taxonomy.csv
  plankton:
    images: ../shared/data/plankton/images
    taxonomy: ../shared/data/plankton/taxonomy.csv
  cifar100n:
    manifest: ../shared/data/cifar100n/clean.csv
    taxonomy: ../shared/data/cifar100n/taxonomy.csv

classification:
  features: [dinov2]
  methods: [probe, svm, auto]
  seeds: [0, 1, 2]
  controls: []
  unknowns: []
