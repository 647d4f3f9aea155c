# Table 2 of the annotation paper, from Corel 5K's JPEG files.
output: results/corel5k

datasets:
  corel5k:
    lear: ../shared/data/corel5k
    published: corel5k
    note: Our descriptors of 192 × 128 images. The published figures are on LEAR's features.

annotation:
  features: [rgb, lab, hsv, gist, sift, hue]
  methods:
    [jec, gs, tagprop-ml, tagprop-sigma-ml, 2pknn, 2pknn-ml, lsdm-base, lsdm-global, lsdm, probe, auto]
  seeds: [0, 1, 2]
