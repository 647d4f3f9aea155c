# auto against both baselines on the ImageNet stand-in, without PyTorch.
output: results/baselines
shard_size: 5000

datasets:
  imagenet20-tiny:
    images: ../shared/data/imagenet20-tiny
    note: A stand-in for ImageNet20, of 64 × 64 Tiny ImageNet images.

classification:
  features: [gist, color+gist]
  methods: [probe, svm, auto]
  seeds: [0, 1, 2]
  controls: []
  unknowns: []
