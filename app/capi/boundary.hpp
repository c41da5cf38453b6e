#pragma once
// What every entry of the library does on the way in and out.

#include <cfenv>
#include <string>

#include "app/capi/yeecho.h"
#include "solver/core/callers_gpu.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {

/// This thread's last message.
const std::string& last_error();

/// Call it while handling an exception. Keeps its message and returns its status.
int status_of_exception() noexcept;

/// Returns the status of `work`, which may throw. The caller's floating-point traps are off
/// meanwhile and its flags are kept: IDL would report every harmless underflow as an error.
template <class Work>
int guarded(const Work& work) noexcept {
  std::fenv_t callers;
  std::feholdexcept(&callers);
  std::fesetenv(FE_DFL_ENV);
  int status = YEECHO_OK;
  try {
    work();
  } catch (...) {
    status = status_of_exception();
  }
  restore_callers_gpu();
  std::fesetenv(&callers);
  return status;
}

template <class Value>
Value* required(Value* pointer, const std::string& name) {
  if (pointer == nullptr) throw InputError(name, "is NULL; give the address of a value");
  return pointer;
}

}  // namespace yeecho
