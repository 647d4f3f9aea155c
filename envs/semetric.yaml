# What the jobs need under `--sdm conda`, at the tested versions.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py=3.16.0
  - jinja2=3.1.6
  - lxml=6.1.3
  - nltk=3.10.3
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - py-opencv=5.0.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  # conda-forge's Pillow reads no AVIF, so images are read by the same wheels as without conda.
  - pip
  - pip:
      - pillow==13.0.0
      - pillow-heif==1.9.0
