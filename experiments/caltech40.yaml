# Table 2 of the Semantic NCA paper. The paper does not list its 40 animals, so these are our
# choice; they include the five that it names. For a local copy, set `source` to the tar file,
# or remove `archive` and point `images` at the unpacked folder.
output: results/caltech40

datasets:
  caltech40:
    archive:
      source: https://data.caltech.edu/records/nyy15-4j048/files/256_ObjectCategories.tar
      checksum: md5:67b4f42ca05d46448c6bb8ecd2220f6d
    images: 256_ObjectCategories
    concepts: data/concepts/caltech40.csv
    published: caltech40
    note: Forty Caltech-256 animals of our choice, since the paper does not list its own.
    classes:
      - 007.bat
      - 009.bear
      - 024.butterfly
      - 028.camel
      - 034.centipede
      - 038.chimp
      - 040.cockroach
      - 049.cormorant
      - 052.crab-101
      - 056.dog
      - 057.dolphin-101
      - 060.duck
      - 064.elephant-101
      - 065.elk
      - 080.frog
      - 084.giraffe
      - 085.goat
      - 087.goldfish
      - 089.goose
      - 090.gorilla
      - 093.grasshopper
      - 100.hawksbill-101
      - 105.horse
      - 106.horseshoe-crab
      - 111.house-fly
      - 113.hummingbird
      - 114.ibis-101
      - 116.iguana
      - 121.kangaroo-101
      - 124.killer-whale
      - 134.llama-101
      - 150.octopus
      - 151.ostrich
      - 152.owl
      - 158.penguin
      - 164.porcupine
      - 168.raccoon
      - 190.snake
      - 207.swan
      - 250.zebra

classification:
  features: [color, gist]
  methods: [knn, nca, lmnn, snca, probe, auto]
  measures: [path, res, lch, lcs]
  k: [20, 40]
  seeds: [0, 1, 2]
  focus: [049.cormorant]
