# Aerial photos with one to seven keywords each.
output: results/ucmerced

descriptors:
  dinov2: {size: 112}

datasets:
  ucmerced:
    manifest: ../shared/data/ucmerced/manifest.csv
    note: 1,600 UC Merced images (Yang and Newsam), with the keywords of Chaudhuri et al.

annotation:
  features: [dinov2]
  methods: [2pknn, probe, auto]
  seeds: [0, 1, 2]
