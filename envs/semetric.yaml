# What the jobs need under `--sdm conda`, at the tested versions.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py=3.16.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - nltk=3.10.3
  - numba=0.68.0
  - numpy=2.4.6
  - pillow=12.3.0
  - py-opencv=5.0.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
