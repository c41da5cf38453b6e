#include "app/capi/boundary.hpp"

#include <new>

namespace yeecho {
namespace {

thread_local std::string message;

int keep(int status, const char* text) noexcept {
  try {
    message = text;
  } catch (const std::bad_alloc&) {
    message = "out of memory";  // Short enough to need none.
  }
  return status;
}

}  // namespace

const std::string& last_error() { return message; }

int status_of_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return keep(YEECHO_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return keep(YEECHO_FAILED, "out of memory; use fewer cells or samples");
  } catch (const std::exception& error) {
    return keep(YEECHO_FAILED, error.what());
  } catch (...) {
    return keep(YEECHO_FAILED, "an unknown error");
  }
}

}  // namespace yeecho
