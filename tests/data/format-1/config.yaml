# What made these models. They stay as they are: every later release must open them.
output: results
descriptors:
  sift: {words: 16}
datasets:
  classifier:
    images: data/clipart/images
    classes: [bird, fish, flag]
    concepts: data/clipart/concepts.csv
  tagger:
    manifest: data/clipart/manifest.csv
    classes: [bird, fish, flag]
classification:
  datasets: [classifier]
  features: [color]
  methods: [auto]
  seeds: [0]
  backoff: 70
annotation:
  datasets: [tagger]
  features: [color, sift]
  methods: [lsdm]
