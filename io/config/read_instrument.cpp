#include <fmt/format.h>

#include "io/config/sections.hpp"
#include "io/limits.hpp"

namespace yeecho::config {
namespace {

/// No line or echo of a reflectometer takes this many seconds, so such a value is in another unit.
constexpr double longest_delay = 1e-3;
constexpr double most_decibels = 300;

double read_delay(const Node& node) {
  const double delay = node.number();
  if (std::abs(delay) > longest_delay)
    node.fail(fmt::format("is {:g} s, longer than {:g} s; give it in seconds, such as 2e-9", delay,
                          longest_delay));
  return delay;
}

void read_waveguide(const Node& node, const Band& band, Instrument& instrument) {
  node.expect_keys({"length_m", "cutoff_hz"});
  instrument.guide_length = node["length_m"].required("the length there and back").positive();
  const Node cutoff = node["cutoff_hz"].otherwise("0");
  instrument.guide_cutoff = cutoff.number();
  if (instrument.guide_cutoff < 0 || instrument.guide_cutoff >= band.low) {
    cutoff.fail(
        fmt::format("is {:g} Hz; give a value from 0 to below the lowest frequency, {:g} Hz, which "
                    "the waveguide must carry",
                    instrument.guide_cutoff, band.low));
  }
  if (instrument.guide_cutoff > 0 && instrument.guide_cutoff < 1e-6 * band.low)
    cutoff.warn("doubtful_unit", fmt::format("is only {:g} Hz; if it is in GHz, multiply by 1e9",
                                             instrument.guide_cutoff));
}

std::vector<FixedReflection> read_reflections(const Node& list) {
  if (!list.is_list()) list.fail_type(R"(a list, such as [{"delay_s": 1e-10, "amplitude": 0.5}])");
  if (list.size() > limits::fixed_reflections)
    list.fail(fmt::format("there are {}, and the limit is {}; leave out the weakest", list.size(),
                          limits::fixed_reflections));
  std::vector<FixedReflection> reflections(list.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Node one = list.element(i);
    one.expect_keys({"delay_s", "amplitude"});
    reflections[i] = {
        read_delay(one["delay_s"].required("its delay, counted from the antenna")),
        one["amplitude"].required("its amplitude, where a total reflection is 1").number()};
  }
  return reflections;
}

}  // namespace

std::optional<Instrument> read_instrument(const Node& node, const Waveform& waveform) {
  if (!node.given()) return std::nullopt;
  node.expect_keys({"snr_db", "seed", "waveguide", "reference_delay_s", "reflections", "detector"});
  if (waveform.pulse() != nullptr)
    node.fail(
        R"(needs a "cw" or "fmcw" source, and this one is a "pulse"; change source.type, or remove it)");
  Instrument instrument;
  if (const Node snr = node["snr_db"]; snr.given()) {
    instrument.snr_db = snr.number();
    if (std::abs(*instrument.snr_db) > most_decibels)
      snr.fail(fmt::format("is {0:g}; give it in dB, from -{1:g} to {1:g}", *instrument.snr_db,
                           most_decibels));
  }
  instrument.seed = node["seed"].otherwise("0").whole(0, UINT64_MAX);
  if (node["waveguide"].given()) read_waveguide(node["waveguide"], waveform.band(), instrument);
  instrument.reference_delay = read_delay(node["reference_delay_s"].otherwise("0"));
  instrument.reflections = read_reflections(node["reflections"].otherwise("[]"));
  instrument.has_q = node["detector"].otherwise("\"iq\"").word({"iq", "single"}) == "iq";
  return instrument;
}

}  // namespace yeecho::config
