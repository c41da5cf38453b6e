#include "solver/fdtd2d/run/frame_solver.hpp"

#include <atomic>
#include <numeric>

#include "solver/core/stopwatch.hpp"
#include "solver/core/workers.hpp"
#include "solver/fdtd2d/run/settling.hpp"
#include "solver/fdtd2d/scheme/upper_hybrid.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A frame settles to this fraction of the tolerance, and four times further at each level.
constexpr double settled_fraction = 0.2;
/// A slope is a small difference, so its two frames settle this many times further.
constexpr double slope_gain = 60;
/// Nothing settles below the rounding of a signal.
constexpr double single_floor = 2e-7;
constexpr double double_floor = 1e-12;
/// A frame runs at least this many times the wait for its main echo, and a quarter more at each
/// level.
constexpr double fewest_waits = 1.25;
/// It gives up after the larger of these, and half as long again at each level.
constexpr double most_waits = 20;
constexpr double most_periods = 4000;

/// A worker sleeps while the GPU has its frames, so a few more workers than cores keep both busy.
constexpr int spare_gpu_workers = 2;
/// A worker prepares this many frames at most, before it gives the GPU work again.
constexpr std::size_t most_loads = 16;
/// The frames that are being prepared or stepped on the host share this many bytes.
constexpr double worker_memory = 1.5e9;
/// The scenes of other settings are kept while they have fewer cells than this.
constexpr std::size_t most_kept_cells = 2'000'000;

/// One frame on its way.
struct Running {
  std::size_t question;
  int side;  ///< -1 or 1 for the frames of a slope, and otherwise 0.
  std::unique_ptr<Fields> fields;
  double wait;  ///< In periods.
  Hardness hardness;
  std::vector<Settling> antennas;
  double steady_at = HUGE_VAL;  ///< The periods since which it has been found steady.
  double reported = 0;          ///< The fraction of it that the progress counts.

  [[nodiscard]] double periods() const {
    return static_cast<double>(fields->rounds) * fields->frame.periods_in_round();
  }
  [[nodiscard]] double waits(double at_periods) const { return (at_periods - fade_periods) / wait; }
  /// A signal is found steady some time after it has last moved.
  [[nodiscard]] double last_move() const {
    return (1 - Settling::watched_fraction) * std::min(steady_at, periods());
  }
};

/// From the fourth differences along both axes.
Hardness roughness_of(const std::vector<double>& values, std::size_t columns) {
  double sum = 0;
  double most = 0;
  for (std::size_t first = 2 * columns; first + 2 * columns < values.size(); first += columns) {
    const double* u = &values[first];
    const auto along = static_cast<std::ptrdiff_t>(columns);
#pragma omp simd reduction(+ : sum) reduction(max : most)
    for (std::ptrdiff_t j = 2; j < along - 2; ++j) {
      const double in_x =
          u[j - 2 * along] + u[j + 2 * along] - 4 * (u[j - along] + u[j + along]) + 6 * u[j];
      const double in_y = u[j - 2] + u[j + 2] - 4 * (u[j - 1] + u[j + 1]) + 6 * u[j];
      const double squared = in_x * in_x + in_y * in_y;
      sum += squared;
      most = most > squared ? most : squared;
    }
  }
  return {.roughness = std::sqrt(sum), .sharpness = std::sqrt(most)};
}

/// The value and the slope between two frames. It takes out their common delay first, so that only
/// the differences of delays add an error.
Answer between(Answer below, const Answer& above, double step) {
  for (std::size_t k = 0; k < below.values.size(); ++k) {
    constexpr double most_turn = 0.2;  // More is no delay, but a signal that passes near 0.
    const double turn =
        std::clamp(std::arg(above.values[k] * conj(below.values[k])) / 2, -most_turn, most_turn);
    const Complex low = below.values[k] * std::polar(1.0, turn);
    const Complex high = above.values[k] * std::polar(1.0, -turn);
    below.values[k] = (low + high) / 2.0;
    below.slopes[k] = (Complex(0, turn) * below.values[k] + (high - low) / 2.0) / step;
    below.errors[k] = std::max(below.errors[k], above.errors[k]);
  }
  below.hardness.take(above.hardness);
  below.last_echo = std::max(below.last_echo, above.last_echo);
  return below;
}

}  // namespace

/// The frames of one call, which the workers share.
class FrameSolver::Queue {
 public:
  Queue(const FrameSolver& solver, std::span<const Question> questions, const Settings& settings,
        const Stopping& stopping, const Sink& sink)
      : solver_(solver),
        plan_(solver.plan_),
        questions_(questions),
        settings_(settings),
        stopping_(stopping),
        sink_(sink) {
    for (std::size_t k = 0; k < questions.size(); ++k) {
      if (questions[k].has_slope) frames_.emplace_back(k, -1);
      frames_.emplace_back(k, questions[k].has_slope ? 1 : 0);
    }
  }

  [[nodiscard]] std::size_t size() const { return frames_.size(); }
  [[nodiscard]] double fraction_done() const { return done_ / static_cast<double>(size()); }

  void work(Sharing sharing, const std::stop_token& stop) {
    const auto stepper = solver_.backend_.stepper(settings_.precision, sharing);
    const double room = solver_.backend_.cells_at_once(sharing.steppers);
    const int rounds = rounds_at_once(plan_);
    std::map<const Scene*, DensitySampler> samplers;
    std::vector<Running> running;
    while (!stop.stop_requested()) {
      double cells = 0;
      for (const Running& one : running)
        cells += static_cast<double>(one.fields->frame.grid->size());
      for (std::size_t loads = 0; loads < most_loads && cells <= room && !stop.stop_requested();
           ++loads) {
        const std::size_t index = next_++;
        if (index >= size()) break;
        cells += static_cast<double>(
            running.emplace_back(start(index, *stepper, samplers)).fields->frame.grid->size());
      }
      if (running.empty()) return;
      std::vector<Fields*> batch(running.size());
      std::ranges::transform(running, batch.begin(),
                             [](const Running& one) { return one.fields.get(); });
      const std::vector<std::vector<Complex>> heard = stepper->advance(batch, rounds);
      for (std::size_t k = 0; k < running.size(); ++k) {
        if (!has_settled(running[k], heard[k])) continue;
        finish(running[k]);
        running[k].fields.reset();
      }
      std::erase_if(running, [](const Running& one) { return !one.fields; });
    }
  }

 private:
  Running start(std::size_t index, Stepper& stepper,
                std::map<const Scene*, DensitySampler>& samplers) const {
    const auto [place, side] = frames_[index];
    const Question& question = questions_[place];
    const Scene& scene = *solver_.scenes_.at(settings_).at(part_of(plan_, question.frequency));
    if (!samplers.contains(&scene)) samplers.emplace(&scene, scene.sampler());
    const double frequency = question.frequency + side * plan_.slope_step() / (2 * pi);
    const auto antennas = scene.antennas(frequency);
    Medium medium = scene.medium(samplers.at(&scene), frequency, question.time);
    Hardness hardness = roughness_of(medium.x, scene.grid.columns);
    hardness.tunnelling = plan_.mode() == Mode::x
                              ? absorb_at_upper_hybrid(scene.grid, antennas->wavenumber, medium)
                              : 0;
    return {place,
            side,
            stepper.load({scene.grid, antennas, medium, settings_.round_steps()}, medium),
            scene.box.wait * frequency,
            hardness,
            std::vector<Settling>(plan_.antennas())};
  }

  bool has_settled(Running& one, std::span<const Complex> heard) {
    const Frame& frame = one.fields->frame;
    const std::size_t columns = frame.grid->columns;
    for (; !heard.empty(); heard = heard.subspan(columns)) {
      const std::vector<Complex> signals = frame.antennas->receive(heard.first(columns));
      for (std::size_t k = 0; k < signals.size(); ++k) one.antennas[k].add(signals[k]);
    }
    const int level = std::max(settings_.level, 0);
    const bool has_echo = one.waits(one.periods()) >= fewest_waits + 0.25 * level;
    const double fraction = settled_fraction * plan_.numerics.tolerance / std::pow(4, level) /
                            (one.side != 0 ? slope_gain : 1);
    const double floor =
        settings_.precision == Precision::single_precision ? single_floor : double_floor;
    bool is_steady = has_echo;
    for (std::size_t k = 0; k < one.antennas.size(); ++k) {
      Settling& antenna = one.antennas[k];
      const double scale = stopping_.scales.empty()
                               ? std::max(std::abs(antenna.value()), faintest_scale)
                               : stopping_.scales[k];
      const double allowed = std::max(fraction * scale, floor);
      antenna.estimate(has_echo ? std::max(allowed / 300, floor / 10) : HUGE_VAL);
      is_steady = is_steady && antenna.error() <= allowed;
    }
    one.steady_at = is_steady ? std::min(one.steady_at, one.periods()) : HUGE_VAL;
    const bool has_all_echoes = one.waits(one.periods()) >= stopping_.last_echo ||
                                one.periods() >= one.last_move() + one.wait;
    const bool is_over =
        (is_steady && has_all_echoes) ||
        one.periods() > std::max(most_periods, most_waits * one.wait) * std::pow(1.5, level);
    const double reached = is_over ? 1 : 1 - std::exp(-one.periods() / (fade_periods + one.wait));
    done_ += reached - std::exchange(one.reported, reached);
    return is_over;
  }

  void finish(const Running& one) {
    Answer answer{{},
                  std::vector<Complex>(one.antennas.size()),
                  {},
                  one.hardness,
                  one.waits(one.last_move())};
    answer.hardness.periods = std::min(one.steady_at, one.periods());
    for (const Settling& antenna : one.antennas) {
      answer.values.push_back(antenna.value());
      answer.errors.push_back(antenna.error());
    }
    const Frame& frame = one.fields->frame;
    Effort effort{
        1, one.fields->rounds * frame.round_steps * static_cast<std::int64_t>(frame.grid->size())};
    const std::scoped_lock lock(mutex_);
    if (one.side != 0) {
      const auto other = halves_.extract(one.question);
      if (!other) return void(halves_.emplace(one.question, std::pair(std::move(answer), effort)));
      const auto& [partner, its_effort] = other.mapped();
      answer = one.side < 0 ? between(answer, partner, plan_.slope_step())
                            : between(partner, answer, plan_.slope_step());
      effort.add(its_effort);
    }
    sink_(one.question, std::move(answer), effort);
  }

  const FrameSolver& solver_;
  const Plan& plan_;
  std::span<const Question> questions_;
  Settings settings_;
  Stopping stopping_;
  const Sink& sink_;
  std::vector<std::pair<std::size_t, int>> frames_;  ///< The question and the side of each.
  std::atomic<std::size_t> next_ = 0;
  std::atomic<double> done_ = 0;
  std::mutex mutex_;
  std::map<std::size_t, std::pair<Answer, Effort>>
      halves_;  ///< Of slopes, until the other is done.
};

int rounds_at_once(const Plan& plan) {
  // About sixteen looks in the wait for an echo, with four periods in a round.
  return std::clamp(static_cast<int>(plan.box.wait * plan.experiment.band().high / 64), 2, 16);
}

void FrameSolver::prepare_scenes(std::span<const Question> questions, const Settings& settings) {
  std::erase_if(scenes_, [&](const auto& kept) {
    return kept.first != settings && std::ranges::any_of(kept.second, [](const auto& part) {
             return part.second->grid.size() > most_kept_cells;
           });
  });
  for (const Question& question : questions) {
    const int part = part_of(plan_, question.frequency);
    if (scenes_[settings].contains(part)) continue;
    const Band band = band_of_part(plan_, part);
    const Box box = plan_.survey->box(band, plan_.numerics.tolerance, settings.level);
    scenes_[settings].emplace(
        part,
        std::make_unique<const Scene>(plan_, box, grid_for(plan_, settings, band, box), threads_));
  }
}

bool FrameSolver::has_thin_layer(const Settings& settings) const {
  return std::ranges::any_of(scenes_.at(settings),
                             [](const auto& part) { return part.second->has_thin_layer(); });
}

Sharing FrameSolver::sharing(std::size_t frames, const Settings& settings) const {
  const double cells = static_cast<double>(scenes_.at(settings).begin()->second->grid.size());
  const double bytes = plan_.frame.bytes * cells / static_cast<double>(plan_.frame.grid.size());
  const double wanted = threads_ + (backend_.is_accelerator() ? spare_gpu_workers : 0);
  const double room =
      std::min(worker_memory / bytes, backend_.memory() / 2 / (device_bytes_per_cell * cells));
  const int workers =
      std::max(static_cast<int>(std::min({wanted, static_cast<double>(frames), room})), 1);
  return {.threads = std::max(threads_ / workers, 1), .steppers = workers};
}

void FrameSolver::solve(std::span<const Question> questions, const Settings& settings,
                        const Stopping& stopping, const Sink& sink, const Progress& progress) {
  if (questions.empty()) return;
  prepare_scenes(questions, settings);
  Queue queue(*this, questions, settings, stopping, sink);
  const Sharing shared = sharing(queue.size(), settings);
  bool goes_on = progress.goes_on(0);
  if (goes_on)
    run_workers(
        shared.steppers, [&](const std::stop_token& stop) { queue.work(shared, stop); },
        [&] { return goes_on = goes_on && progress.goes_on(queue.fraction_done()); });
  if (!goes_on) throw Stopped();
}

double FrameSolver::time_frame() {
  const Question question{0, plan_.experiment.band().high};
  prepare_scenes({&question, 1}, plan_.settings);
  const Scene& scene = *scenes_.at(plan_.settings).at(0);
  const auto cells = static_cast<double>(scene.grid.size());
  const auto stepper = backend_.stepper(plan_.settings.precision, {});
  DensitySampler sampler = scene.sampler();
  const auto antennas = scene.antennas(question.frequency);
  std::vector<std::unique_ptr<Fields>> frames;
  std::vector<Fields*> batch;
  const Stopwatch loading;
  do {
    const Medium medium = scene.medium(sampler, question.frequency, 0);
    batch.push_back(frames
                        .emplace_back(stepper->load(
                            {scene.grid, antennas, medium, plan_.settings.round_steps()}, medium))
                        .get());
  } while (static_cast<double>(batch.size()) <
           std::min({plan_.frames(), backend_.cells_at_once(1) / cells, 64.0}));
  const auto count = static_cast<double>(batch.size());
  const double host = loading.seconds() / count / threads_;
  const Stopwatch stepping;
  stepper->advance(batch, 1);
  const double device =
      stepping.seconds() / (count * cells * plan_.settings.round_steps()) * plan_.frame.updates;
  return backend_.is_accelerator() ? std::max(host, device) : host + device / threads_;
}

}  // namespace yeecho::fdtd2d
