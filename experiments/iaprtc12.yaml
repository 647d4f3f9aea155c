# Table 2 of the annotation paper on IAPR TC-12, from LEAR's feature files. Unpack
# lear.inrialpes.fr/people/guillaumin/data/iccv09/iaprtc12.20091111.tar.bz2 into downloads/iaprtc12.
output: results/iaprtc12

datasets:
  iaprtc12:
    lear: downloads/iaprtc12
    published: iaprtc12

annotation:
  features: [rgb, lab, hsv, gist, sift, hue]
  methods:
    [jec, gs, tagprop-ml, tagprop-sigma-ml, 2pknn, 2pknn-ml, lsdm-base, lsdm-global, lsdm, auto]
  seeds: [0, 1, 2]
  k1: 3
  subsample: 0.3
  label_shards: 16
