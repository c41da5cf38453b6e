#include "solver/signal/hot_echo.hpp"

#include <fmt/format.h>

#include <set>

namespace yeecho {
namespace {

constexpr std::size_t chirp_losses = 201;
/// A longer list of frequencies is replaced by this many.
constexpr std::size_t most_losses = 1001;
/// A chirp's layer echo is tabulated to this fraction of the whole echo, or of -60 dB.
constexpr double layer_tolerance = 0.02;
constexpr double faintest_layer = 1e-3;

/// Those of a pulse's spectrum, or the tones, or a chirp's band.
std::vector<double> loss_frequencies(const Experiment& experiment) {
  const std::vector<double>& listed = experiment.output.frequencies;
  if (!listed.empty() && listed.size() <= most_losses) return listed;
  const bool is_chirp = listed.empty() && !experiment.waveform().is_steady();
  return experiment.waveform().typical_frequencies(is_chirp ? chirp_losses : most_losses);
}

std::vector<double> distinct_rising(const std::vector<double>& values) {
  const std::set<double> distinct(values.begin(), values.end());
  return {distinct.begin(), distinct.end()};
}

HotCurve curve_for(const Experiment& experiment, const HotPath& path) {
  const auto trace = [&](double frequency) { return path.trace(frequency); };
  const Waveform& waveform = experiment.waveform();
  if (waveform.is_steady()) return {distinct_rising(wave_frequencies(experiment)), trace};
  Band band = waveform.band();
  if (waveform.pulse() != nullptr) {
    const auto [low, high] = std::ranges::minmax(experiment.output.frequencies);
    band = {low, high};
  } else {
    // A chirp's first samples hold the echoes of what it launched before its band.
    const double rate = waveform.tones().front().rate;
    double& start = rate > 0 ? band.low : band.high;
    start -= std::clamp(rate * trace(start).fluid_delay, -start / 2, start / 2);
  }
  return hot_curve(band, trace);
}

}  // namespace

HotEcho::Way::Way(const Experiment& experiment, const Beam& beam, bool goes_through)
    : path(experiment, beam, goes_through),
      is_steady(experiment.waveform().is_steady()),
      curve(curve_for(experiment, path)) {}

const HotResponse* HotEcho::Way::response() const {
  if (path.line() == nullptr) return nullptr;
  std::call_once(made_, [&] {
    std::vector<double> frequencies;
    for (const HotRay& ray : curve.knots()) frequencies.push_back(ray.frequency);
    if (!is_steady && frequencies.size() > 1)
      frequencies = evenly_spaced(frequencies.front(), frequencies.back(), 9);
    response_.emplace(*path.line(), frequencies, !is_steady,
                      [&](double frequency) { return curve.at(frequency, &HotRay::layer_x); });
  });
  return &response_.value();
}

HotEcho::HotEcho(const Experiment& experiment)
    : source_(experiment, experiment.source.beam(), false),
      applies_(experiment.plasma.electrons.model == ElectronModel::relativistic &&
               source_.path.is_one_mode()) {
  if (source_.path.is_magnetised())
    cyclotron_ = cyclotron_loss(source_.curve, loss_frequencies(experiment));
  if (!applies_) std::ranges::fill(cyclotron_.mass_alone, 1);
  if (experiment.plasma.electrons.model == ElectronModel::relativistic)
    mass_alone_ =
        frequencies_where(cyclotron_, [&](std::size_t k) { return cyclotron_.mass_alone[k] == 1; });
  if (!applies_) return;
  for (const Beam& beam : experiment.receivers)
    receivers_.push_back(std::make_unique<Way>(experiment, beam, false));
  if (experiment.far_end == FarEnd::vacuum)
    through_ = std::make_unique<Way>(experiment, experiment.source.beam(), true);
  if (!experiment.waveform().duration()) listed_ = distinct_rising(wave_frequencies(experiment));
}

const FrequencyCurve<LayerEcho>* HotEcho::layer() const {
  std::call_once(layer_made_, [&] {
    const HotLine* line = source_.path.line();
    const std::vector<HotRay>& rays = source_.curve.knots();
    if (!applies_ || line == nullptr || std::ranges::none_of(rays, may_reflect)) return;
    const auto find = [&](double frequency) {
      return layer_echo(*line, frequency, source_.curve.at(frequency));
    };
    if (!listed_.empty() && listed_.size() <= most_losses) {
      layer_.emplace(listed_, find);
      return;
    }
    std::vector<double> frequencies(rays.size());
    std::ranges::transform(rays, frequencies.begin(), &HotRay::frequency);
    layer_.emplace(
        frequencies, find,
        [&](const LayerEcho& below, const LayerEcho& middle, const LayerEcho& above) {
          const double whole = std::abs(middle.value) + faintest_layer +
                               std::exp(-source_.curve.at(middle.frequency).value.imag());
          return FrequencyCurve<LayerEcho>::miss(below, middle, above) < layer_tolerance * whole;
        });
  });
  return layer_ ? &*layer_ : nullptr;
}

std::vector<double> HotEcho::applied_loss() const {
  std::vector<double> losses(cyclotron_.loss.size());
  for (std::size_t k = 0; applies_ && k < losses.size(); ++k) {
    const double frequency = cyclotron_.frequency[k];
    const bool has_layer = layer() != nullptr && layer()->at(frequency).value != 0.0;
    losses[k] =
        std::clamp(has_layer ? layer()->at(frequency, &LayerEcho::loss) : cyclotron_.loss[k], 0.0,
                   loss_of({0, deepest_loss}));
  }
  return losses;
}

Warnings HotEcho::warnings(const Experiment& experiment) const {
  const char* key = experiment.waveform().band_key();
  Warnings warnings = cyclotron_warnings(
      cyclotron_, key,
      applies_ ? "what comes back may be the absorbing layer's own echo, so use other frequencies "
                 "to see the cutoff"
               : "this run leaves that out, so use other frequencies, or launch one mode with "
                 R"("electrons": "relativistic")");
  if (mass_alone_.empty()) return warnings;
  warnings.push_back(
      {"mass_alone", "plasma.electrons",
       fmt::format("at {} the hot electrons have only their relativistic mass, without absorption, "
                   "{}",
                   mass_alone_,
                   applies_ ? "where the wave runs over 30 degrees from across the field or meets "
                              "the X mode's fundamental. The hot index does not hold there"
                            : "because the launch mixes the O and X modes; launch one of them for "
                              "the whole hot index")});
  return warnings;
}

}  // namespace yeecho
