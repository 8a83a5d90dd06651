# From the top of the checkout: micromamba create -f environment.yml (or conda env create).
# The dependencies are listed once, in pyproject.toml.
name: worthasking
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -c requirements.lock
      - -e .
