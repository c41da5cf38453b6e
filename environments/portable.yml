# The toolchain for the wheel and the archive, which run on RHEL 8. See app/install/portable.
channels: [conda-forge, nodefaults]
dependencies: [sysroot_linux-64=2.28, gcc=14, gxx=14, cuda-version=12.9, cuda-nvcc, cuda-cudart-static,
               cmake, ninja, cli11, eigen, fmt, hdf5-static=1.12.2, libmd, muparser, nlohmann_json, zlib,
               patchelf, python, pip, scikit-build-core, wheel]
