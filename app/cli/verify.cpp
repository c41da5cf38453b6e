#include "app/cli/verify.hpp"

#include <fmt/core.h>

#include <cmath>

#include "app/analyze/stored_cases.hpp"
#include "app/cli/planning.hpp"
#include "io/hdf5/frames.hpp"
#include "io/hdf5/reader.hpp"
#include "solver/model/errors.hpp"

namespace yeecho {
namespace {

Result read_one_run(const Reader& file, const std::filesystem::path& path) {
  if (file.has("/cases")) {
    throw InputError(file.name(),
                     "holds a sweep, and verify takes the result of one run; each static case's "
                     "error is in /cases/verified_error");
  }
  if (file.text_attribute("/", "status") == "interrupted") {
    throw InputError(file.name(), "is from a run that did not finish; run it again to its end");
  }
  StoredCases stored(path);
  Result result;
  result.reflection = stored.reflection(0);
  result.reception = stored.reception(0);
  if (!result.reflection && !result.reception) {
    throw InputError(file.name(), "has neither /reflection nor /receiver; give a result of run");
  }
  return result;
}

}  // namespace

Exit verify_command(const VerifyOptions& options, const Console& console) {
  if (!std::isfinite(options.tolerance) || options.tolerance <= 0) {
    throw InputError("--tolerance", fmt::format("is {}; give a number above 0", options.tolerance));
  }
  const Reader file = open_result(options.result);
  const Result result = read_one_run(file, options.result);
  const ConfigFile stored(file.text("/config"), file.name() + ": /config",
                          std::filesystem::absolute(options.result).parent_path(), {}, read_frames);
  const Config config = stored.single();
  if (changes(config.spec.plasma)) {
    throw InputError(file.name(),
                     "its plasma changes in time, and only a static one has a frequency-domain "
                     "solution; verify a run without the displacement and the moving fluctuations");
  }
  if (std::holds_alternative<Pulse>(config.spec.source.signal) != result.reflection.has_value()) {
    throw InputError(file.name(), "is damaged: its signals are not those of its /config's source");
  }
  const bool single = file.text_attribute("/", "precision") == "single";
  const Plan plan = plan_config(config, stored.name(),
                                single ? Precision::single_precision : Precision::double_precision);
  const Deviation deviation = verify(plan, result, Coverage::whole_band);
  const std::string found =
      fmt::format("{:.2g} at {}, the largest over {} frequencies", deviation.error,
                  format_si(deviation.frequency, "Hz"), deviation.frequencies_checked);
  console.summary("error", found);
  if (deviation.error <= options.tolerance) {
    console.summary("passed",
                    fmt::format("within {:g} of the frequency-domain solution", options.tolerance));
    return Exit::done;
  }
  console.error(fmt::format(
      "{}: the reflection is off the frequency-domain solution by {}, above the tolerance of {:g}; "
      "raise grid.cells, and heed the file's /warnings",
      file.name(), found, options.tolerance));
  return Exit::failed;
}

}  // namespace yeecho
