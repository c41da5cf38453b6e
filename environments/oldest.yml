# The oldest compiler, CMake and libraries, for ./dev oldest libraries. Debian 12 has an older CLI11
# and muparser, so ./dev test covers those two. HDF5 is an MPI build, as on many clusters.
channels: [conda-forge, nodefaults]
dependencies: [gcc=11, gxx=11, cmake=3.22, ninja, cli11=2.3.1, eigen=3.4.0, fmt=8.1.1, gmock=1.11.0,
               gtest=1.11.0, "hdf5=1.10.6=mpi_openmpi*", libmd, muparser=2.3.4, nlohmann_json=3.10.5, zlib]
