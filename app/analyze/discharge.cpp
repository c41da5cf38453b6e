#include "app/analyze/discharge.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>

#include "app/analyze/case_analysis.hpp"
#include "solver/core/hardware.hpp"
#include "solver/core/workers.hpp"

namespace yeecho {
namespace {

/// Each thread analyses this many bursts between two writes.
constexpr std::size_t bursts_at_once = 64;
constexpr std::size_t most_waiting_bursts = 2048;

struct BurstResult {
  std::vector<Variable> variables;
  Findings findings;
  Warnings warnings;
  std::optional<InputError> failure;
};

/// The mean time of each burst's chirps. Without times it is the mean of their numbers.
std::vector<double> burst_times(const Measurement& measurement, std::size_t chirps,
                                std::size_t stride, Findings& findings) {
  const SignalFile& file = measurement.file(0);
  for (std::size_t band = 1; band < measurement.file_count(); ++band) {
    if (const SignalFile& other = measurement.file(band); other.count != file.count)
      throw InputError(
          other.name,
          fmt::format(
              "has {} chirps, and {} has {}; with --burst, every band needs the same chirps",
              other.count, file.name, file.count));
  }
  if (chirps > file.count)
    throw InputError("--burst",
                     fmt::format("is {}, and {} has only {} chirps; give at most that many", chirps,
                                 file.name, file.count));
  std::vector<double> of_chirps = file.times;
  findings.counts_chirps = of_chirps.empty() || !rises(of_chirps);
  if (findings.counts_chirps) {
    findings.warnings.push_back(
        {"no_times", file.name,
         of_chirps.empty()
             ? "has no times, so the axis of time counts the chirps from 0; give "
               "/signal/start_time, or a column such as \"time [s]\""
             : "has times that do not rise from chirp to chirp, so the axis of time counts the "
               "chirps from 0; sort the chirps, and give each its time in the discharge"});
    of_chirps.resize(file.count);
    std::iota(of_chirps.begin(), of_chirps.end(), 0.0);
  }
  std::vector<double> times;
  for (std::size_t first = 0; first + chirps <= file.count; first += std::min(stride, file.count))
    times.push_back(std::reduce(&of_chirps[first], &of_chirps[first] + chirps) /
                    static_cast<double>(chirps));
  return times;
}

/// Gathers the bursts in the order of time.
class DischargeWriter {
 public:
  DischargeWriter(Writer& writer, std::vector<double> times, Findings& findings)
      : writer_(writer), times_(std::move(times)), findings_(findings) {}

  void add(BurstResult burst) {
    if (burst.failure) {
      if (!first_failure_) first_failure_ = burst.failure;
      burst.warnings.push_back({"lost_profiles", burst.failure->place(), burst.failure->problem()});
    }
    for (const Warning& warning : burst.warnings) tally(warning);
    add_findings(burst.findings);
    ++count_;
    if (blank_.empty() && !burst.failure) begin(burst.variables);
    if (!blank_.empty()) append(burst.failure ? blank_ : burst.variables);
  }

  void finish() {
    if (blank_.empty()) throw InputError(first_failure_.value());
    const bool counts = findings_.counts_chirps;
    for (const std::string& group : groups_)
      writer_.write(
          series({group + "/time",
                  {group + "/time"},
                  counts ? "1" : "s",
                  counts ? "mean number of the burst's chirps" : "mean time of the burst's chirps"},
                 times_));
    if (findings_.first_fringe.count > 0)
      writer_.write(
          series({"/profile/first_fringe", {"/profile/time"}, "Hz", "first fringe"}, fringes_));
    findings_.times.add(times_);
    for (const auto& [warning, count, first] : tallies_)
      findings_.warnings.push_back(
          {warning.code, warning.key,
           fmt::format("in {} of {} profiles, first at {}: {}", count, times_.size(),
                       counts ? fmt::format("chirp {:g}", times_[first])
                              : fmt::format("t = {:.9g} s", times_[first]),
                       warning.text)});
  }

 private:
  struct Tally {
    Warning warning;
    std::size_t count;
    std::size_t first;
  };

  static std::string group_of(const Variable& variable) {
    return variable.label.path.substr(0, variable.label.path.rfind('/'));
  }

  void tally(const Warning& warning) {
    const auto known = std::ranges::find_if(tallies_, [&](const Tally& one) {
      return one.warning.code == warning.code && one.warning.key == warning.key;
    });
    if (known != tallies_.end()) {
      ++known->count;
    } else if (std::ranges::count(tallies_, warning.code,
                                  [](const Tally& one) { return one.warning.code; }) < 3) {
      tallies_.push_back({warning, 1, count_});
    }
  }

  void add_findings(const Findings& own) {
    for (Spread Findings::* spread :
         {&Findings::delay, &Findings::cutoff, &Findings::error_bar, &Findings::field_shift,
          &Findings::cutoff_error, &Findings::window, &Findings::first_fringe})
      (findings_.*spread).add(own.*spread);
    std::ranges::transform(findings_.flags, own.flags, findings_.flags.begin(), std::plus());
    findings_.cutoffs_met.insert(own.cutoffs_met.begin(), own.cutoffs_met.end());
    findings_.tilted |= own.tilted;
    fringes_.push_back(own.first_fringe.most);
  }

  /// The first burst that has an echo shows the layout of all.
  void begin(const std::vector<Variable>& variables) {
    for (const Variable& variable : variables) {
      groups_.insert(group_of(variable));
      if (variable.label.is_scale()) {
        writer_.write(variable);
        continue;
      }
      Variable& blank = blank_.emplace_back(variable);
      if (auto* numbers = std::get_if<std::vector<double>>(&blank.values))
        std::ranges::fill(*numbers, NAN);
      if (auto* flags = std::get_if<std::vector<std::int64_t>>(&blank.values))
        std::ranges::fill(*flags, static_cast<int>(Flag::no_echo));
    }
    for (std::size_t before = 1; before < count_; ++before) append(blank_);
  }

  void append(const std::vector<Variable>& variables) {
    for (Variable row : variables) {
      if (row.label.is_scale()) continue;
      row.label.axes.insert(row.label.axes.begin(), group_of(row) + "/time");
      row.shape.insert(row.shape.begin(), 1);
      writer_.append(row);
    }
  }

  Writer& writer_;
  std::vector<double> times_;
  Findings& findings_;
  std::size_t count_ = 0;
  std::vector<Variable> blank_;  ///< What stands for a burst without a profile.
  std::set<std::string> groups_;
  std::vector<double> fringes_;
  std::vector<Tally> tallies_;
  std::optional<InputError> first_failure_;
};

}  // namespace

void write_discharge(Writer& writer, const Measurement& measurement, const PlasmaInTime& plasma,
                     const Assumptions& assumptions, const Bursts& bursts, Findings& findings,
                     const std::function<void(double)>& progress) {
  const std::size_t chirps = bursts.chirps.value();
  const std::size_t stride = bursts.stride.value_or(chirps);
  const std::vector<double> times = burst_times(measurement, chirps, stride, findings);
  const Layout layout(measurement.outline(), plasma.experiment().length, assumptions.search);
  const auto analyse = [&](std::size_t index) {
    BurstResult burst;
    burst.findings.signals = findings.signals;
    CaseReport report{burst.findings};
    const auto now = plasma.at(findings.counts_chirps ? std::nullopt : std::optional(times[index]),
                               report.warnings);
    try {
      add_measurement(measurement.bands(index * stride, chirps, report.warnings), layout,
                      now->experiment, now->samples, assumptions, report, Detail::brief);
    } catch (const InputError& error) {
      burst.failure = error;
    }
    burst.variables = std::move(report.variables);
    burst.warnings = std::move(report.warnings);
    return burst;
  };

  DischargeWriter gathered(writer, times, findings);
  const auto threads = static_cast<std::size_t>(bursts.threads.value_or(usable_cores()));
  const std::size_t block = std::min(threads * bursts_at_once, most_waiting_bursts);
  for (std::size_t first = 0; first < times.size(); first += block) {
    // HDF5 may not be written while it is read, so the threads end before each write.
    std::vector<BurstResult> results(std::min(block, times.size() - first));
    std::atomic<std::size_t> next = 0;
    run_workers(
        std::min(threads, results.size()),
        [&](const std::stop_token& stop) {
          for (std::size_t k = next++; k < results.size() && !stop.stop_requested(); k = next++)
            results[k] = analyse(first + k);
        },
        [&] {
          progress(static_cast<double>(first + std::min<std::size_t>(next, results.size())) /
                   static_cast<double>(times.size()));
          return true;
        });
    for (BurstResult& result : results) gathered.add(std::move(result));
  }
  gathered.finish();
}

}  // namespace yeecho
