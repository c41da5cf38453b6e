#include "solver/backends/cuda/instantiate.cuh"

template yeecho::cuda::Kernels<float> yeecho::cuda::kernels_for<float>(CellKind);
