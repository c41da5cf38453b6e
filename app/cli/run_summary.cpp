#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/cli/planning.hpp"

namespace yeecho {
namespace {

void describe_reflection(const std::string& topic, const Reflection& reflection,
                         const Console& console) {
  std::vector<double> frequency, amplitude, delay;
  std::vector<std::string> texts;
  for (const std::size_t k : std::set<std::size_t>{0, reflection.frequency.size() - 1}) {
    const double own = delay.emplace_back(reflection.group_delay[k]);
    texts.push_back(fmt::format("amplitude {:.3f}{} at {}",
                                amplitude.emplace_back(std::abs(reflection.co[k])),
                                std::isnan(own) ? "" : " and delay " + format_si(own, "s"),
                                format_si(frequency.emplace_back(reflection.frequency[k]), "Hz")));
  }
  console.summary(topic, fmt::to_string(fmt::join(texts, "; ")),
                  {{topic + ".frequency_hz", frequency},
                   {topic + ".amplitude", amplitude},
                   {topic + ".group_delay_s", delay}});
}

/// Those of the frequencies that have a phase.
std::size_t unknown_delays(const Reflection& reflection) {
  std::size_t count = 0;
  for (std::size_t k = 0; k < reflection.phase.size(); ++k)
    count += std::isnan(reflection.group_delay[k]) && !std::isnan(reflection.phase[k]) ? 1 : 0;
  return count;
}

/// In the order of VerifiedOn.
constexpr std::array ways_of_checking{" of the frequency-domain solution",
                                      ", by comparing a coarser and a finer run",
                                      ", by the solver's own estimate"};

}  // namespace

void describe_receiver(const CasePlan& plan, const std::string& more, const Console& console) {
  const std::size_t channels = plan.experiment().waveform().channels();
  if (channels == 0) return;
  const Cost cost = plan.cost();
  console.summary(
      "receiver",
      fmt::format("{} samples at a sample rate of {} on {} channel{}{}", cost.samples,
                  format_si(cost.sample_rate, "Hz"), channels, channels == 1 ? "" : "s", more),
      {{"receiver.samples", cost.samples},
       {"receiver.sample_rate_hz", cost.sample_rate},
       {"receiver.channels", channels}});
}

void summarise(const CasePlan& plan, const Result& result, const Engine& engine,
               const Console& console) {
  console.summary({plan.describe().front()});
  console.summary("backend", describe_hardware(engine, result.precision));
  console.summary(plan.describe(result));
  if (result.reflection) describe_reflection("echo", *result.reflection, console);
  if (const auto* through = std::get_if<Reflection>(&result.transmission))
    describe_reflection("through", *through, console);
  describe_receiver(plan, "", console);
  describe_electrons(plan, console);
  if (!result.refinements.empty())
    console.summary("refined",
                    fmt::format("to keep the tolerance, it ran again with {}",
                                fmt::join(result.refinements, "; then ")),
                    {{"refined", result.refinements}});
  if (const auto replaced =
          result.reflection ? std::ranges::count(result.reflection->replaced, 1) : 0)
    console.summary("replaced",
                    fmt::format("{} of {} values by those of the check; see /reflection/replaced",
                                replaced, result.reflection->frequency.size()));
  if (const auto unknown = result.reflection ? unknown_delays(*result.reflection) : 0)
    console.summary(
        "delays",
        fmt::format("{} of {} are NaN, since the plasma changes while those frequencies ring",
                    unknown, result.reflection->frequency.size()));
  console.summary("accuracy",
                  fmt::format("within {:.2g}{}{}", result.verified_error.value(),
                              plan.plasma_map() != nullptr ? " of the rms signal" : "",
                              ways_of_checking.at(static_cast<std::size_t>(result.verified_on))));
}

}  // namespace yeecho
