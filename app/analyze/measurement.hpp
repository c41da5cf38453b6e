#pragma once
// From the files of a measurement to its calibrated bands.

#include "app/analyze/signal_file.hpp"
#include "solver/analysis/calibration.hpp"
#include "solver/analysis/reduction.hpp"

namespace yeecho {

enum class QSign { mixer, opposite };

struct MeasurementFiles {
  std::vector<std::filesystem::path> signals;     ///< One a band.
  std::vector<std::filesystem::path> references;  ///< One a band, or none.
  std::optional<double> reference_distance;
  std::optional<QSign> q_sign;
  std::optional<std::string> imas;  ///< An entry whose equilibrium gives the field in time.
};

class Measurement {
 public:
  /// Finds the sign of Q and the calibration of each band, from some chirps across its file.
  /// `experiment` may give the wall's distance, or the instrument if there are no references.
  /// Throws InputError.
  Measurement(const MeasurementFiles& files, const Experiment& experiment, const Search& search,
              importing::WithTimes with_times);

  /// The calibrated bands, with at most `count` chirps from `first` on. Threads may share it. It
  /// adds to the warnings, and throws InputError.
  [[nodiscard]] std::vector<Chirps> bands(std::size_t first, std::size_t count,
                                          Warnings& more) const;

  /// The same bands with a few chirps. They show the frequencies of all others.
  [[nodiscard]] const std::vector<Chirps>& outline() const { return outline_; }
  [[nodiscard]] std::size_t file_count() const { return bands_.size(); }
  [[nodiscard]] const SignalFile& file(std::size_t band) const { return bands_[band].file; }

  std::vector<std::string> notes;  ///< What was found and done in each band.
  Warnings warnings;

 private:
  /// A file, and what is to be done to its chirps.
  struct BandFile {
    SignalFile file;
    Axis frequency = {};
    std::vector<Complex> baseline = {};
    bool has_offsets = false;
    bool is_opposite = false;
    std::optional<Calibration> calibration = {};

    void remove_baseline(Chirps& chirps) const;
    void calibrate(Chirps& chirps) const;
  };

  void prepare(const MeasurementFiles& files, std::size_t index, const Experiment& experiment,
               double width);

  std::optional<Band> band_;
  std::vector<BandFile> bands_;
  std::vector<Chirps> outline_;
};

}  // namespace yeecho
