#include "tests/cuda_faults/failing_cuda.hpp"

namespace yeecho::tests {

FailingCuda failing_cuda;

namespace {

template <class Call>
cudaError_t may_fail(const Call& call) {
  return ++failing_cuda.calls == failing_cuda.failing_call ? failing_cuda.error : call();
}

template <class Call>
cudaError_t acquires(const Call& call) {
  const cudaError_t status = may_fail(call);
  if (status == cudaSuccess) ++failing_cuda.held;
  return status;
}

/// Destructors make these calls, after the results have been checked.
template <class Call>
cudaError_t releases(const Call& call) {
  --failing_cuda.held;
  return call();
}

}  // namespace

// The linker's --wrap fixes these names. The outer macro lets CUDA's headers rename a call first.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WRAP(name, how, parameters, arguments) DEFINE_WRAPPER(name, how, parameters, arguments)
#define DEFINE_WRAPPER(name, how, parameters, arguments) \
  extern "C" cudaError_t __real_##name parameters;       \
  extern "C" cudaError_t __wrap_##name parameters {      \
    return how([&] { return __real_##name arguments; }); \
  }

WRAP(cudaGetDeviceCount, may_fail, (int* a), (a))
WRAP(cudaSetDevice, may_fail, (int a), (a))
WRAP(cudaGetDeviceProperties, may_fail, (cudaDeviceProp * a, int b), (a, b))
WRAP(cudaDeviceGetAttribute, may_fail, (int* a, cudaDeviceAttr b, int c), (a, b, c))
WRAP(cudaFuncGetAttributes, may_fail, (cudaFuncAttributes * a, const void* b), (a, b))
WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor, may_fail,
     (int* a, const void* b, int c, size_t d), (a, b, c, d))
WRAP(cudaMemPoolCreate, acquires, (cudaMemPool_t * a, const cudaMemPoolProps* b), (a, b))
WRAP(cudaMemPoolGetAttribute, may_fail, (cudaMemPool_t a, cudaMemPoolAttr b, void* c), (a, b, c))
WRAP(cudaMemPoolSetAttribute, may_fail, (cudaMemPool_t a, cudaMemPoolAttr b, void* c), (a, b, c))
WRAP(cudaMemPoolDestroy, releases, (cudaMemPool_t a), (a))
WRAP(cudaMemGetInfo, may_fail, (size_t* a, size_t* b), (a, b))
WRAP(cudaStreamCreateWithFlags, acquires, (cudaStream_t * a, unsigned b), (a, b))
WRAP(cudaStreamSynchronize, may_fail, (cudaStream_t a), (a))
WRAP(cudaStreamDestroy, releases, (cudaStream_t a), (a))
WRAP(cudaEventCreateWithFlags, acquires, (cudaEvent_t * a, unsigned b), (a, b))
WRAP(cudaEventRecord, may_fail, (cudaEvent_t a, cudaStream_t b), (a, b))
WRAP(cudaEventSynchronize, may_fail, (cudaEvent_t a), (a))
WRAP(cudaEventDestroy, releases, (cudaEvent_t a), (a))
WRAP(cudaMallocFromPoolAsync, acquires, (void** a, size_t b, cudaMemPool_t c, cudaStream_t d),
     (a, b, c, d))
WRAP(cudaFreeAsync, releases, (void* a, cudaStream_t b), (a, b))
WRAP(cudaMemcpyAsync, may_fail,
     (void* a, const void* b, size_t c, cudaMemcpyKind d, cudaStream_t e), (a, b, c, d, e))
WRAP(cudaMemsetAsync, may_fail, (void* a, int b, size_t c, cudaStream_t d), (a, b, c, d))
WRAP(cudaLaunchKernel, may_fail,
     (const void* a, dim3 b, dim3 c, void** d, size_t e, cudaStream_t f), (a, b, c, d, e, f))
WRAP(cudaLaunchCooperativeKernel, may_fail,
     (const void* a, dim3 b, dim3 c, void** d, size_t e, cudaStream_t f), (a, b, c, d, e, f))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace yeecho::tests
