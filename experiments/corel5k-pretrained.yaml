# Corel 5K with pretrained features. Needs the extra [deep].
output: results/corel5k-pretrained

datasets:
  corel5k:
    lear: ../shared/data/corel5k
    published: corel5k

annotation:
  features: [siglip, dinov2]
  methods: [2pknn, probe, auto]
  seeds: [0, 1, 2]
