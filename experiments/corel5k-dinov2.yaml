# Corel 5K with pretrained features. Needs the extra [deep].
output: results/corel5k-dinov2

descriptors:
  dinov2: {size: 168}

datasets:
  corel5k:
    lear: ../shared/data/corel5k
    published: corel5k

annotation:
  features: [dinov2]
  methods: [2pknn, auto]
  seeds: [0, 1, 2]
