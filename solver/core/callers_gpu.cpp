// The driver's contexts are used, since the runtime's cudaSetDevice would make a context where the
// caller has none, and would not give back one that the caller has made itself.

#include "solver/core/callers_gpu.hpp"

#include <dlfcn.h>

#include <optional>

namespace yeecho {
namespace {

thread_local std::optional<void*> callers_context;

template <class Argument>
void call_driver(const char* name, Argument argument) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver != nullptr) reinterpret_cast<int (*)(Argument)>(dlsym(driver, name))(argument);
}

}  // namespace

void remember_callers_gpu() {
  if (!callers_context) call_driver("cuCtxGetCurrent", &callers_context.emplace());
}

void restore_callers_gpu() noexcept {
  if (callers_context) call_driver("cuCtxSetCurrent", *callers_context);
  callers_context.reset();
}

}  // namespace yeecho
