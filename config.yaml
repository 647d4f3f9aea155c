# The bundled experiment. Copy it as a template: docs/configuration.md lists every key.
output: results

datasets:
  fashion:
    images: data/fashion/images # a folder per class
    concepts: data/fashion/concepts.csv # label,concept for names that WordNet leaves open
    note: 80 Fashion-MNIST photos of each class (Zalando).
  clipart:
    manifest: data/clipart/manifest.csv # path,label,labels,group
    concepts: data/clipart/concepts.csv
    note: Twelve topics of the Open Clip Art Library, with their keywords.

# One label per image. Every combination of these lists is a run.
classification:
  datasets: [fashion, clipart]
  features: [color, gist]
  methods: [knn, nca, lmnn, snca, probe, svm, auto]
  measures: [path, res, lch, lcs]
  k: [20, 40]
  seeds: [0, 1]
  focus: [sneaker, bird] # the classes whose predictions get a chart

# Any number of keywords per image. The features are fused into one distance.
annotation:
  datasets: [clipart]
  features: [rgb, lab, hsv, gist, sift, hue]
  methods: [jec, gs, tagprop-ml, tagprop-sigma-ml, 2pknn, 2pknn-ml, lsdm-global, lsdm, probe, auto]
  seeds: [0]
  label_shards: 2
