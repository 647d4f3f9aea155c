# The Semantic NCA paper's grid on two stand-in datasets.
output: results/stand-ins

datasets:
  caltech101-animals:
    images: ../shared/data/caltech101-animals
    concepts: data/concepts/caltech101-animals.csv
    published: caltech40
    note: A stand-in for Caltech40, of 39 Caltech-101 animals.
  imagenet20-tiny:
    images: ../shared/data/imagenet20-tiny
    published: imagenet20
    note: A stand-in for ImageNet20, of 64 × 64 Tiny ImageNet images.

classification:
  features: [color, gist]
  methods: [knn, nca, lmnn, snca, graded-nca]
  measures: [path, res, lch, lcs]
  k: [20, 40]
  seeds: [0, 1, 2]
  focus: [ibis, n02056570]
