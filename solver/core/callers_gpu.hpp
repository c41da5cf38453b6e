#pragma once
// A thread has one current GPU, which a program that calls the library may have chosen for itself.

namespace yeecho {

/// Call it before choosing a GPU, once the driver is loaded. Only the first call counts.
void remember_callers_gpu();

/// Gives this thread back the GPU that was remembered, if any.
void restore_callers_gpu() noexcept;

}  // namespace yeecho
