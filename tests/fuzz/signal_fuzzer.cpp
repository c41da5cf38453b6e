#include "io/import/signal_table.hpp"
#include "tests/fuzz/import_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace yeecho;
  return importing::fuzz([&] {
    const Chirps chirps =
        on_even_steps(importing::parse_signal_table(importing::as_file(data, size)).recording);
    return chirps.frequency.step > 0 &&
           std::ranges::all_of(chirps.rows, [&](const std::vector<Complex>& row) {
             return row.size() == chirps.frequency.count &&
                    std::ranges::all_of(row,
                                        [](Complex value) { return std::isfinite(norm(value)); });
           });
  });
}
