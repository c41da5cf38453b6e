# All that building and testing yeecho needs, for a user without root. See docs/installing.md.
name: yeecho
channels: [conda-forge, nodefaults]
dependencies:
  # The compilers. Leave out the last three lines of this group if you need no GPU code.
  - gcc
  - gxx>=11
  - cmake>=3.22
  - ninja
  - cuda-version=12.9 # It runs with drivers from 525 on, and knows Blackwell.
  - cuda-nvcc
  - cuda-cudart-static
  # The libraries.
  - cli11
  - eigen
  - fmt
  - hdf5
  - libmd
  - muparser
  - nlohmann_json
  - zlib
  # The Python package and the figures.
  - python>=3.10
  - matplotlib-base
  - netcdf4
  - numpy
  - xarray
  # The tests.
  - gtest
  - astropy-base
  - h5py
  - pint
  - pip
  - pytest
  - scipy
