#include "app/analyze/stored_cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/import/frames.hpp"
#include "solver/core/names.hpp"
#include "solver/core/spacing.hpp"
#include "solver/optics/beam_ray.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

/// Stands for any replayed file, so that a config can be read without it.
ReplayFile no_frames(const ReplayRequest& /*request*/) {
  return {std::make_shared<const Frames>(Frames{{0, 1}, {0, 1}, {0, 0, 0, 0}}), ""};
}

Reader open_cases(const std::filesystem::path& path) {
  Reader file = open_result(path);
  if (const auto kind = file.text_attribute("/", "kind"))
    throw InputError(file.name(),
                     std::string(kind == "fit" ? "is a fit" : "is an analysis already") +
                         "; give the result of a run or a sweep");
  return file;
}

constexpr std::size_t background_nodes = 4001;

/// A dn that more than doubles the peak is the density itself.
bool is_total(const PlasmaSamples& whole, const Experiment& bare) {
  return std::ranges::max(whole.density) >
         2 * std::ranges::max(sample(bare.plasma.density, whole.x));
}

bool is_finite(double value) { return std::isfinite(value); }

/// The place of each distinct value, from the lowest.
std::vector<std::size_t> rising_places(const std::vector<double>& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto value_of = [&](std::size_t k) { return values[k]; };
  std::ranges::sort(order, {}, value_of);
  order.erase(std::ranges::unique(order, {}, value_of).begin(), order.end());
  return order;
}

}  // namespace

ConfigFile stored_config(const Reader& file, FramesReader read_frames,
                         const std::vector<std::string>& overrides) {
  // A stored config lacks plasma.electrons only if it is from before that key.
  return {file.text("/config"),
          file.name() + ": /config",
          {},
          overrides,
          read_frames ? std::move(read_frames) : no_frames,
          {ElectronModel::mazzucato, file.text_attribute("/", "kind") == "analysis"}};
}

StoredCases::StoredCases(const std::filesystem::path& file, FramesReader read_frames)
    : file_(open_cases(file)),
      config_(stored_config(file_, std::move(read_frames))),
      paths_(file_.datasets()) {
  if (config_.is_sweep() != file_.has("/case")) throw damaged("/case");
}

InputError StoredCases::damaged(const std::string& path) const {
  return {file_.name(),
          "is damaged: " + path + " does not fit the rest of the file; make it again"};
}

std::optional<Experiment> StoredCases::with_files(std::size_t index) {
  try {
    if (!with_frames_) with_frames_ = stored_config(file_, read_frames);
    return with_frames_->at(index, WithText::no).experiment;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Experiment StoredCases::plane_background(std::size_t index, Experiment bare) {
  if (const auto stored = plasma(index); stored && !is_total(*stored, bare)) return bare;
  if (const auto whole = with_files(index)) return without_fluctuations(*whole);
  const std::vector<double> x = axis("/plasma_map/x", index), y = axis("/plasma_map/y", index);
  std::vector<std::vector<double>> rows(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    rows[i] = row("/plasma_map/density", index, y.size(), i);
  if (!x.empty()) bare.plasma.density = Map("/plasma_map", x, y, rows);
  return bare;
}

std::optional<PlasmaSamples> StoredCases::with_replays(std::size_t index) {
  std::optional<Experiment> whole = with_files(index);
  if (!whole) return plasma(index);
  Experiment& experiment = *whole;
  experiment.plasma = mean_of(std::move(experiment.plasma));
  experiment.plasma.displacement.reset();
  PlasmaSamples mean = experiment.sample_plasma(background_nodes);
  const std::optional<double> end = experiment.plasma_end_time();
  if (!end) return mean;
  constexpr int moments = 64;
  DensitySampler sampler(experiment.plasma, mean.x);
  std::ranges::fill(mean.density, 0.0);
  for (const double time : probe_times(*end, moments)) {
    std::ranges::transform(mean.density, sampler.at(time), mean.density.begin(),
                           [](double sum, double value) { return sum + value / moments; });
  }
  return mean;
}

const Source& StoredCases::source(std::size_t index) {
  const auto may_change_it = [](const std::string& key) {
    return !lower_case(key).starts_with("plasma.");
  };
  if (!source_ ||
      (source_->first != index && std::ranges::any_of(config_.swept_keys(), may_change_it)))
    source_.emplace(index, config_.at(index, WithText::no).experiment.source);
  return source_->second;
}

Experiment StoredCases::background(std::size_t index) {
  Experiment experiment = config_.at(index, WithText::no).experiment;
  const bool may_be_total = std::ranges::any_of(experiment.plasma.fluctuations, is_absolute_replay);
  experiment.plasma.fluctuations.clear();
  if (!may_be_total) return experiment;
  if (experiment.source.dimensions == 2) return plane_background(index, std::move(experiment));
  if (const auto whole = with_replays(index); whole && is_total(*whole, experiment))
    experiment.plasma.density = Table("/plasma", whole->x, whole->density);
  return experiment;
}

std::vector<double> StoredCases::row(const std::string& path, std::size_t index,
                                     std::optional<std::size_t> length, std::size_t channel) {
  if (!blocks_.contains(path)) {
    Shape shape = file_.shape(path);
    if (!config_.is_sweep()) shape.insert(shape.begin(), 1);
    if (shape.size() < 2 || shape.front() != count()) throw damaged(path);
    blocks_[path].shape.assign(shape.begin() + 1, shape.end());
  }
  Block& block = blocks_[path];
  const std::size_t size = element_count(block.shape);
  const std::size_t width = block.shape.back();
  if (length.value_or(width) > width || (channel + 1) * width > size) throw damaged(path);

  if (index < block.first || index >= block.end) {
    constexpr std::size_t block_values = 8192;
    block.first = index;
    block.end = std::min(count(), index + 1 + block_values / (size + 1));
    Slab slab{Shape(block.shape.size(), 0), block.shape};
    if (config_.is_sweep()) {
      slab.start.insert(slab.start.begin(), block.first);
      slab.count.insert(slab.count.begin(), block.end - block.first);
    }
    block.values = file_.numbers(path, slab);
  }
  const double* first = block.values.data() + (index - block.first) * size + channel * width;
  return {first, first + length.value_or(width)};
}

std::vector<Complex> StoredCases::complex_row(const std::string& path, std::size_t index,
                                              std::size_t length, std::size_t channel) {
  const std::vector<double> real = row(path + "_re", index, length, channel);
  const std::vector<double> imaginary = row(path + "_im", index, length, channel);
  std::vector<Complex> values(length);
  for (std::size_t k = 0; k < length; ++k) values[k] = {real[k], imaginary[k]};
  return values;
}

std::vector<double> StoredCases::axis(const std::string& path, std::size_t index) {
  if (!std::ranges::binary_search(paths_, path)) return {};
  std::vector<double> values;
  if (std::ranges::binary_search(paths_, path + "_by_case")) {
    values = row(path + "_by_case", index);
  } else {
    if (!shared_axes_.contains(path)) shared_axes_[path] = file_.numbers(path);
    values = shared_axes_[path];
  }
  values.erase(std::ranges::find_if_not(values, is_finite), values.end());
  return values;
}

std::optional<Reflection> StoredCases::reflection(std::size_t index, const std::string& group) {
  const std::vector<double> frequency = axis(group + "/frequency", index);
  const std::size_t length = frequency.size();
  if (length == 0) return std::nullopt;
  const std::vector<Complex> co = complex_row(group + "/co", index, length);
  if (std::ranges::none_of(co, is_finite, [](Complex r) { return r.real(); })) return std::nullopt;

  const std::vector<std::size_t> order = rising_places(frequency);
  if (frequency[order.front()] <= 0) throw damaged(group + "/frequency");
  const auto rising = [&]<class T>(const std::vector<T>& values) {
    std::vector<T> sorted(order.size());
    std::ranges::transform(order, sorted.begin(), [&](std::size_t k) { return values[k]; });
    return sorted;
  };
  return Reflection{rising(frequency), rising(co),
                    rising(complex_row(group + "/cross", index, length)),
                    rising(row(group + "/phase", index, length)),
                    rising(row(group + "/group_delay", index, length))};
}

std::optional<Reception> StoredCases::reception(std::size_t index, const std::string& group) {
  Reception reception{axis(group + "/time", index), {}};
  const std::size_t length = reception.time.size();
  const std::size_t channels = axis(group + "/channel", index).size();
  if (length == 0 || channels == 0) return std::nullopt;
  if (!rises(reception.time)) throw damaged(group + "/time");
  for (std::size_t channel = 0; channel < channels; ++channel) {
    reception.channels.push_back({row(group + "/frequency", index, length, channel),
                                  complex_row(group + "/co", index, length, channel),
                                  complex_row(group + "/cross", index, length, channel)});
    const std::vector<double>& frequency = reception.channels.back().frequency;
    if (std::ranges::none_of(frequency, is_finite)) return std::nullopt;
    if (!std::ranges::all_of(frequency, is_finite)) throw damaged(group + "/frequency");
  }
  return reception;
}

std::vector<Bistatic> StoredCases::bistatic(std::size_t index) {
  std::vector<Bistatic> antennas(axis("/bistatic/receiver", index).size());
  const std::vector<double> frequency = axis("/bistatic/frequency", index);
  const std::size_t samples = axis("/bistatic/time", index).size();
  const std::size_t channels = axis("/bistatic/channel", index).size();
  for (std::size_t k = 0; k < antennas.size(); ++k) {
    std::vector<Complex>& all = antennas[k].co;
    for (std::size_t channel = 0; channel < channels; ++channel)
      std::ranges::copy(complex_row("/bistatic/co", index, samples, k * channels + channel),
                        std::back_inserter(all));
    if (frequency.empty()) continue;
    const std::vector<Complex> co = complex_row("/bistatic/co", index, frequency.size(), k);
    for (const std::size_t place : rising_places(frequency)) all.push_back(co[place]);
  }
  return antennas;
}

bool StoredCases::take_signal(std::size_t index, Reception& reception) {
  if (!std::ranges::binary_search(paths_, "/signal/I") || !config_.at(index).experiment.instrument)
    return false;
  const std::size_t length = reception.time.size();
  for (std::size_t channel = 0; channel < reception.channels.size(); ++channel) {
    const std::vector<double> in_phase = row("/signal/I", index, length, channel);
    const std::vector<double> quadrature = row("/signal/Q", index, length, channel);
    for (std::size_t k = 0; k < length; ++k)
      reception.channels[channel].co[k] = {in_phase[k], -quadrature[k]};
  }
  return true;
}

std::optional<PlasmaSamples> StoredCases::plasma(std::size_t index) {
  PlasmaSamples plasma;
  plasma.x = axis("/plasma/x", index);
  const std::size_t length = plasma.x.size();
  if (length == 0 || std::ranges::none_of(row("/plasma/density", index, length), is_finite)) {
    return std::nullopt;
  }
  if (length < 2 || !rises(plasma.x)) throw damaged("/plasma/x");
  const auto profile = [&](const std::string& path) {
    std::vector<double> values = row(path, index, length);
    if (!std::ranges::all_of(values, is_finite)) throw damaged(path);
    return values;
  };
  plasma.density = profile("/plasma/density");
  plasma.temperature = profile("/plasma/temperature");
  plasma.collision_rate = profile("/plasma/collision_rate");
  plasma.magnetic_field = {profile("/plasma/Bx"), profile("/plasma/By"), profile("/plasma/Bz")};
  if (std::ranges::max(plasma.temperature) > 0)
    plasma.weigh(config_.at(index, WithText::no).experiment.plasma.electrons, plasma.density);
  return plasma;
}

}  // namespace yeecho
