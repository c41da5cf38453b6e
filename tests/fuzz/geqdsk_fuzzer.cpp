#include "tests/fuzz/import_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace yeecho::importing;
  return fuzz([&] {
    Profiles profiles;
    profiles.density = {{0, 0.9, 1.1}, {5e19, 3e19, 1e18}};
    Sight sight;
    sight.side = size % 2 == 0 ? yeecho::Side::outboard : yeecho::Side::inboard;
    const Equilibrium equilibrium(parse_geqdsk(as_file(data, size)), "input");
    return is_sound(cut_through(profiles, equilibrium, sight));
  });
}
