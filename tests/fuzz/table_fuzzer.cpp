#include "tests/fuzz/import_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace yeecho::importing;
  return fuzz([&] {
    const Profiles profiles = parse_profiles(as_file(data, size), Prefer::space);
    return is_sound(profiles) && is_sound(cut_through(profiles, std::nullopt, {}));
  });
}
