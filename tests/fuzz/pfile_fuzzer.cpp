#include "tests/fuzz/import_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace yeecho::importing;
  return fuzz([&] { return is_sound(parse_pfile(as_file(data, size))); });
}
