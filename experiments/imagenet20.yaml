# Table 3 of the Semantic NCA paper. The paper does not list its 20 concepts, so these are our
# choice among its animals, vegetables, flowers and vehicles. All are in ILSVRC 2012.
# ImageNet needs an account: link its training folder, a folder per wnid, to downloads/imagenet.
output: results/imagenet20

datasets:
  imagenet20:
    images: downloads/imagenet
    published: imagenet20
    note: Twenty ImageNet concepts of our choice, since the paper does not list its own.
    classes:
      - n01443537 # goldfish
      - n01641577 # bullfrog
      - n01855672 # goose
      - n02056570 # king penguin
      - n02099601 # golden retriever
      - n02123045 # tabby
      - n02391049 # zebra
      - n07714990 # broccoli
      - n07715103 # cauliflower
      - n07718472 # cucumber
      - n07720875 # bell pepper
      - n07734744 # mushroom
      - n11879895 # rapeseed
      - n11939491 # daisy
      - n12057211 # yellow lady's slipper
      - n02690373 # airliner
      - n02701002 # ambulance
      - n04146614 # school bus
      - n04285008 # sports car
      - n04465501 # tractor

classification:
  features: [color, gist]
  methods: [knn, nca, lmnn, snca, probe, auto]
  measures: [path, res, lch, lcs]
  k: [20, 40]
  seeds: [0, 1, 2]
