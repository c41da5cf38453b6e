#include "app/sweep/segment_store.hpp"

#include <fmt/format.h>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/sha256.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {
namespace {

constexpr double segment_part_seconds = 1;
/// Raised whenever a share's record changes, so that older parts are not read.
constexpr int share_layout = 1;

using Numbers = std::vector<double>;

/// The eight arrays of a state.
template <class State>
auto arrays_of(State& state) {
  return std::array{&state.e[0], &state.e[1], &state.e[2], &state.v[0],
                    &state.v[1], &state.v[2], &state.by,   &state.bz};
}

Variable variable_of(const std::string& name, const fdtd::State& state) {
  Numbers all;
  for (const Numbers* values : arrays_of(state))
    all.insert(all.end(), values->begin(), values->end());
  return series({name, {}, "", ""}, std::move(all));
}

fdtd::State state_of(const Numbers& all) {
  fdtd::State state(all.size() / 8);
  auto next = all.begin();
  for (Numbers* values : arrays_of(state)) {
    std::copy_n(next, values->size(), values->begin());
    next += std::ssize(*values);
  }
  return state;
}

/// The variables are the samples, then any snapshots by their step, and any ringing.
CaseRecord record_of(const fdtd::Share& share) {
  Numbers received;
  received.reserve(2 * share.received.values.size());
  for (const Complex& value : share.received.values)
    received.insert(received.end(), {value.real(), value.imag()});
  CaseRecord record{{{"first_step", share.first_step},
                     {"last_step", share.last_step},
                     {"seconds", share.seconds},
                     {"first_sample", share.received.first_sample},
                     {"slope", share.suddenness.slope},
                     {"curvature", share.suddenness.curvature},
                     {"time", share.suddenness.time}},
                    {},
                    {series({"received", {}, "", ""}, std::move(received))}};
  for (const auto& [step, state] : share.snapshots)
    record.variables.push_back(variable_of(std::to_string(step), state));
  if (share.ringing) record.variables.push_back(variable_of("ringing", *share.ringing));
  return record;
}

fdtd::Share share_of(const CaseRecord& record) {
  const auto whole = [&](const char* name) {
    return std::get<std::int64_t>(record.attributes.at(name));
  };
  const auto real = [&](const char* name) { return std::get<double>(record.attributes.at(name)); };
  fdtd::Share share;
  share.first_step = whole("first_step");
  share.last_step = whole("last_step");
  share.seconds = real("seconds");
  share.received.first_sample = whole("first_sample");
  share.suddenness = {real("slope"), real("curvature"), real("time")};
  for (const Variable& variable : record.variables) {
    const auto& values = std::get<Numbers>(variable.values);
    if (variable.label.path == "received") {
      share.received.values.resize(values.size() / 2);
      for (std::size_t k = 0; k < values.size(); k += 2)
        share.received.values[k / 2] = {values[k], values[k + 1]};
    } else if (variable.label.path == "ringing") {
      share.ringing = state_of(values);
    } else {
      share.snapshots.emplace(std::stoll(variable.label.path), state_of(values));
    }
  }
  return share;
}

}  // namespace

bool has_fingerprint(const std::filesystem::path& file, const std::string& fingerprint) {
  try {
    return Reader(file).text_attribute("/", "fingerprint") == fingerprint;
  } catch (const InputError&) {
    return false;
  }
}

SegmentStore::SegmentStore(const std::filesystem::path& output, const std::string& config,
                           const fdtd::Segments& segments, const fdtd::Backend& backend)
    : segments_(segments),
      parts_(output,
             sha256_of_text(fmt::format("{} {} {} {} {} {} {} {} {}", config, yeecho_version(),
                                        record_layout, share_layout, backend.name(),
                                        name_of(backend.precision()), segments.plan->cells(),
                                        segments.count(), segments.format.steps)),
             2 * segments.count()) {}

SegmentStore::~SegmentStore() {
  try {
    write();
  } catch (const std::exception&) {
    return;  // The error that ended the run is the one to report.
  }
}

void SegmentStore::discard() {
  unwritten_.clear();
  parts_.discard();
}

std::size_t SegmentStore::count(CaseRange range) const {
  std::size_t found = 0;
  for (std::size_t key = range.first; key < range.end; ++key) found += has(key) ? 1 : 0;
  return found;
}

fdtd::Share SegmentStore::recall(std::size_t key) const {
  return share_of(parts_.read({key, key + 1}).at(key));
}

void SegmentStore::keep(std::size_t key, const fdtd::Share& share) {
  unwritten_.emplace(key, encode(record_of(share)));
}

void SegmentStore::write_if_due() {
  if (!unwritten_.empty() && written_.seconds() > segment_part_seconds) write();
}

void SegmentStore::write() {
  parts_.add(std::exchange(unwritten_, {}));
  written_ = {};
}

}  // namespace yeecho
