# auto against both baselines on the two stand-ins, without PyTorch.
output: results/baselines
shard_size: 5000

datasets:
  caltech101-animals:
    images: ../shared/data/caltech101-animals
    concepts: data/concepts/caltech101-animals.csv
    note: A stand-in for Caltech40, of 39 Caltech-101 animals.
  imagenet20-tiny:
    images: ../shared/data/imagenet20-tiny
    note: A stand-in for ImageNet20, of 64 × 64 Tiny ImageNet images.

classification:
  features: [gist, color+gist]
  methods: [probe, svm, auto]
  seeds: [0, 1, 2]
  controls: []
  unknowns: []
