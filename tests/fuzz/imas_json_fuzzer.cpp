#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "io/import/shot.hpp"
#include "tests/fuzz/import_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace yeecho::importing;
  const auto path =
      std::filesystem::temp_directory_path() / ("imas_fuzzer_" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << as_file(data, size).text;
  fuzz([&] {
    const Shot shot = read_shot({{}, {}, path.string(), 1.0});
    return is_sound(cut_through(shot.profiles, shot.equilibrium, {}));
  });
  std::filesystem::remove(path);
  return 0;
}
