#pragma once
// Turns the signals of the solvers' fluid into those of the hot plasma. Each value takes the factor
// of its ray, and the echo of an absorbing layer is added to it.

#include <mutex>

#include "solver/optics/cyclotron.hpp"
#include "solver/optics/hot_response.hpp"
#include "solver/optics/layer_echo.hpp"
#include "solver/signal/result.hpp"

namespace yeecho {

/// It depends on no fluctuation, so all seeds of a case share one. Threads may share it too.
class HotEcho {
 public:
  /// For a plasma that has a temperature. Throws InputError where it is not valid.
  explicit HotEcho(const Experiment& experiment);

  /// False for Mazzucato's model, and for a launch of both modes. Nothing is changed then.
  [[nodiscard]] bool applies() const { return applies_; }

  /// What the relativistic plasma does to the main mode across the band, whether or not it applies.
  [[nodiscard]] const CyclotronLoss& cyclotron() const { return cyclotron_; }
  /// At the same frequencies, the dB that the whole echo has lost.
  [[nodiscard]] std::vector<double> applied_loss() const;
  /// The frequencies at which the electrons have only their mass, in words; or nothing.
  [[nodiscard]] const std::string& mass_alone() const { return mass_alone_; }
  [[nodiscard]] Warnings warnings(const Experiment& experiment) const;

  /// `experiment` has the fluctuations of this case.
  void apply(const Experiment& experiment, Signals& signals) const;
  void apply(const Experiment& experiment, WaveField& field) const;
  /// Gives back the fluid's complex values, for a check. It leaves the phases and delays.
  void remove(const Experiment& experiment, Signals& signals) const;

 private:
  class Editor;

  /// No echo loses more nepers than this, or 120 dB, so that `remove` can bring it back.
  static constexpr double deepest_loss = 13.815510557964274;

  /// One way through the plasma, and all that is tabulated along it.
  struct Way {
    Way(const Experiment& experiment, const Beam& beam, bool goes_through);

    /// It is made when it is first needed. Null in two dimensions.
    [[nodiscard]] const HotResponse* response() const;

    HotPath path;
    bool is_steady;
    HotCurve curve;

   private:
    mutable std::once_flag made_;
    mutable std::optional<HotResponse> response_;
  };

  /// Null if no layer reflects.
  [[nodiscard]] const FrequencyCurve<LayerEcho>* layer() const;

  Way source_;
  std::vector<std::unique_ptr<Way>> receivers_;
  std::unique_ptr<Way> through_;  ///< With a vacuum far end.
  bool applies_;
  CyclotronLoss cyclotron_;
  std::string mass_alone_;
  std::vector<double> listed_;  ///< The rising frequencies of a pulse or a comb.
  mutable std::once_flag layer_made_;
  mutable std::optional<FrequencyCurve<LayerEcho>> layer_;
};

}  // namespace yeecho
