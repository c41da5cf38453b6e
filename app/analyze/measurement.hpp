#pragma once
// From the files of a measurement to its calibrated bands.

#include "app/analyze/signal_file.hpp"

namespace yeecho {

enum class QSign { mixer, opposite };

struct MeasurementFiles {
  std::vector<std::filesystem::path> signals;     ///< One a band.
  std::vector<std::filesystem::path> references;  ///< One a band, or none.
  std::optional<double> reference_distance;
  std::optional<QSign> q_sign;
};

struct Measurement {
  std::vector<Chirps> bands;
  std::vector<std::string> notes;  ///< What was found and done in each band.
  Warnings warnings;
};

/// `experiment` may give the wall's distance, or the instrument if there are no references. Throws
/// InputError.
Measurement read_measurement(const MeasurementFiles& files, const Experiment& experiment);

}  // namespace yeecho
