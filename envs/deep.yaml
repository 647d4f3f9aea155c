# What pretrained descriptors need under `--sdm conda`.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py=3.16.0
  - numpy=2.4.6
  - protobuf=7.35.1
  - pytorch=2.13.0
  - sentencepiece=0.2.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - timm=1.0.27
  - transformers=5.17.0
  # conda-forge's Pillow reads no AVIF, so images are read by the same wheels as without conda.
  - pip
  - pip:
      - pillow==13.0.0
      - pillow-heif==1.9.0
