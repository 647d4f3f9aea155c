# The second paper's method as it is written. Take lines out of `lsdm` to see what each is worth.
output: results/corel5k-literal

datasets:
  corel5k:
    lear: ../shared/data/corel5k
    published: corel5k

annotation:
  methods: [lsdm]
  lsdm:
    start: base
    pairs: paper
    shrink_u: 0
    shrink_v: 0
    equal_scale: false
