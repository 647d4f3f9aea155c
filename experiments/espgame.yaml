# Table 2 of the annotation paper on ESP Game, from LEAR's feature files. Unpack
# lear.inrialpes.fr/people/guillaumin/data/iccv09/espgame.20091111.tar.bz2 into downloads/espgame.
output: results/espgame

datasets:
  espgame:
    lear: downloads/espgame
    published: espgame

annotation:
  features: [rgb, lab, hsv, gist, sift, hue]
  methods:
    [jec, gs, tagprop-ml, tagprop-sigma-ml, 2pknn, 2pknn-ml, lsdm-base, lsdm-global, lsdm, auto]
  seeds: [0, 1, 2]
  k1: 3
  subsample: 0.3
  label_shards: 16
