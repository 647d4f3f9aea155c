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
  # The same wheels as without conda, so that pictures and vectors are the same too.
  # conda-forge's Pillow reads no AVIF.
  - pip
  - pip:
      - filelock==4.7.0
      - huggingface-hub==2.8.0
      - onnxruntime==1.32.0
      - pillow==13.0.0
      - pillow-heif==1.9.0
      - platformdirs==4.16.0
      - python-calamine==0.11.0
      - safetensors==0.8.0
