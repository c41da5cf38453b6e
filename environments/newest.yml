# The newest compilers and libraries, for ./dev newest.
channels: [conda-forge, nodefaults]
dependencies: [gcc, gxx, clang, clangxx, cmake, ninja, cli11, eigen, fmt, gtest, hdf5, libmd, muparser,
               nlohmann_json, zlib]
