# Pretrained features on the ImageNet stand-in. Needs the extra [deep].
output: results/imagenet20-tiny-dinov2

descriptors:
  dinov2: {size: 112} # the images have only 64 × 64 pixels

datasets:
  imagenet20-tiny:
    images: ../shared/data/imagenet20-tiny
    published: imagenet20
    note: A stand-in for ImageNet20, of 64 × 64 Tiny ImageNet images.

classification:
  features: [dinov2]
  methods: [knn, snca, probe, auto]
  seeds: [0, 1, 2]
