#include "solver/backends/cuda/instantiate.cuh"

template yeecho::cuda::Kernels<double> yeecho::cuda::kernels_for<double>(CellKind);
