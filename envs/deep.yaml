# What pretrained descriptors need under `--sdm conda`.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py=3.16.0
  - numpy=2.4.6
  - pillow=12.3.0
  - pytorch=2.13.0
  - threadpoolctl=3.7.0
  - timm=1.0.27
  - transformers=5.17.0
