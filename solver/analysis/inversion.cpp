#include "solver/analysis/inversion.hpp"

#include <algorithm>
#include <cmath>

#include "solver/analysis/hot_phase.hpp"
#include "solver/analysis/peeling.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// An assumed edge is taken to be off by this many metres.
constexpr double edge_error = 0.01;
/// Geometrical optics places a cutoff to about this fraction of half a wavelength.
constexpr double optics_error = 0.05;
/// A layer is taken to be straight, which is right to about this fraction of its thickness.
constexpr double layer_error = 0.25;
/// The first fringe is looked for from this many Hz below the antenna's cyclotron frequency,
constexpr double fringe_margin = 0.5e9;
/// to that at this many metres from the antenna,
constexpr double fringe_depth = 0.15;
/// or at this many behind where the known plasma begins, if that is deeper.
constexpr double fringe_behind = 0.04;

/// A gap in the echoes is bridged if it spans less than this fraction of its frequency,
constexpr double widest_gap = 0.1;
/// and the delays at its ends differ by less than this fraction of their sum. A valley's differ
/// more.
constexpr double most_delay_step = 0.15;
/// Nor may the delay climb by that much over this fraction of the frequency below it.
constexpr double climb_width = 0.03;
/// Inside it, the delay is taken to be off by this fraction, plus half of that difference.
constexpr double gap_delay_error = 0.1;
/// Between a first fringe and the first echo, it is off by this fraction.
constexpr double fringe_delay_error = 0.3;
/// The cutoffs are taken to move by at least this fraction of what the place of the first fringe
/// does.
constexpr double least_fringe_fraction = 0.3;
/// So many faulty layers are cut out or skipped at the start, before the rest counts as hidden.
constexpr int most_repairs = 8;

double cyclotron_at(const PlasmaSamples& plasma, double x) {
  const std::size_t node =
      std::lower_bound(plasma.x.begin(), plasma.x.end() - 1, x) - plasma.x.begin();
  return plasma.local(node).wc_size() / (2 * pi);
}

/// The x at which the density reaches a hundredth of its peak.
double beginning_of(const PlasmaSamples& plasma) {
  const double least = 0.01 * std::ranges::max(plasma.density);
  return plasma.x[std::ranges::find_if(plasma.density, [&](double n) { return n >= least; }) -
                  plasma.density.begin()];
}

class Inverter {
 public:
  Inverter(const Echoes& echoes, const PlasmaSamples& plasma, FarEnd far_end,
           std::optional<double> edge)
      : echoes_(echoes),
        plasma_(plasma),
        cutoff_(plasma.electrons.cutoff),
        far_end_(far_end),
        edge_(edge),
        fringe_(edge || cutoff_ != Cutoff::right ? std::nullopt : echoes.fringe) {}

  /// A faulty layer is cut out, and the inversion is tried again. If that does not mend it, the
  /// fault is one of the plasma, such as a valley, and the attempt before stands.
  [[nodiscard]] Inversion run() const {
    std::vector<Flag> flags = echoes_.flag;
    Inversion best = attempt(flags);
    const auto found = [](const Inversion& one) {
      return std::ranges::count(one.flag, Flag::good);
    };
    Inversion last = best;
    for (int repair = 0; repair < most_repairs && cut_out_fault(last, flags); ++repair) {
      last = attempt(flags);
      const std::size_t hidden = std::ranges::find(best.flag, Flag::hidden) - best.flag.begin();
      // Next to a real peak, a cut can leave a few layers that only seem sound.
      const auto regained = std::ranges::count(std::span(last.flag).subspan(hidden), Flag::good);
      const bool is_mended = std::ranges::count(last.flag, Flag::hidden) == 0
                                 ? regained > 0
                                 : regained > std::ssize(flags) / 10;
      if (is_mended && found(last) > found(best)) best = last;
    }
    return best;
  }

  [[nodiscard]] bool starts_known() const { return !edge_ && !fringe_; }

  /// One pass with thick layers, and without errors.
  [[nodiscard]] Cutoffs sketch() const {
    constexpr double thicker = 16;
    std::vector<Flag> flags = echoes_.flag;
    Cutoffs found{Numbers(flags.size(), NAN), Numbers(flags.size(), NAN)};
    Layers layers(plasma_);
    const std::size_t first = start(layers, flags);
    if (first == flags.size()) return found;
    const Path path = path_from(first, flags);
    const std::vector<Knot> knots =
        peeled(layers, soundings(path, echoes_.phase), fringe_frequency(), 0, thicker);
    const std::size_t sound = check_knots(knots, plasma_.x.back(), far_end_, false).sound;
    for (const std::size_t k : path.places) {
      if (sound == 0 || echoes_.frequency[k] > knots[sound - 1].frequency) break;
      const Knot knot = knot_at(knots, echoes_.frequency[k]);
      found.x[k] = knot.x;
      found.density[k] = knot.density;
    }
    return found;
  }

 private:
  /// The frequencies that one pass uses, and whether the echo is lost above them.
  struct Path {
    std::vector<std::size_t> places;
    bool echo_ends = false;
  };

  /// Flags the first inconsistent stretch of an attempt, and a little on each side of it. Returns
  /// false if nothing is hidden behind one.
  bool cut_out_fault(const Inversion& attempt, std::vector<Flag>& flags) const {
    const std::vector<Flag>& found = attempt.flag;
    std::size_t end = std::ranges::find(found, Flag::hidden) - found.begin();
    if (end == found.size()) return false;
    std::size_t first = end;
    while (first > 0 && found[first - 1] == Flag::inconsistent) --first;
    if (first == end) return false;
    const std::size_t margin = flags.size() / 200 + 1;
    first -= std::min(first, margin);
    end = std::min(end + margin, flags.size());
    for (std::size_t k = first; k < end; ++k) {
      if (flags[k] == Flag::good) flags[k] = Flag::inconsistent;
    }
    return true;
  }

  /// Starts the layers at the lowest frequency that allows it, and flags those below.
  std::size_t start(Layers& layers, std::vector<Flag>& flags) const {
    for (std::size_t k = 0; k < flags.size(); ++k) {
      if (flags[k] != Flag::good) continue;
      const double frequency = echoes_.frequency[k];
      switch (fringe_ ? layers.start_at_fringe(fringe_->frequency)
              : edge_ ? layers.start_blind(*edge_, frequency, echoes_.delay[k])
                      : layers.start_known(frequency)) {
        case Layers::Start::done:
          return k;
        case Layers::Start::no_cutoff:  // Nor has any higher frequency one.
          std::ranges::replace(flags, Flag::good, Flag::no_cutoff);
          break;
        case Layers::Start::other_cutoff:
          flags[k] = Flag::other_cutoff;
          break;
        case Layers::Start::impossible:
          flags[k] = Flag::inconsistent;
          if (edge_) std::ranges::replace(flags, Flag::good, Flag::inconsistent);
      }
    }
    return flags.size();
  }

  [[nodiscard]] bool can_bridge(std::size_t below, std::size_t above,
                                const std::vector<Flag>& flags) const {
    const Numbers& frequency = echoes_.frequency;
    const Numbers& delay = echoes_.delay;
    const auto differ = [&](std::size_t high, std::size_t low) {
      return delay[high] - delay[low] > most_delay_step * (delay[high] + delay[low]);
    };
    if (frequency[above] > (1 + widest_gap) * frequency[below] || differ(above, below) ||
        differ(below, above))
      return false;
    // Delays that climb towards the gap are those of a wave that nears a peak of the density.
    for (std::size_t k = std::ranges::lower_bound(frequency, (1 - climb_width) * frequency[below]) -
                         frequency.begin();
         k < below; ++k) {
      if (flags[k] == Flag::good && differ(below, k)) return false;
    }
    return true;
  }

  [[nodiscard]] Path path_from(std::size_t first, const std::vector<Flag>& flags) const {
    Path path{{first}};
    for (std::size_t k = first + 1; k < flags.size(); ++k) {
      if (flags[k] != Flag::good) continue;
      const std::size_t last = path.places.back();
      // Turns that no delay accounts for are those of resonances, behind a peak of the density.
      const double allowed = 3 * pi + 2 * pi * (echoes_.frequency[k] - echoes_.frequency[last]) *
                                          std::max(echoes_.delay[k], echoes_.delay[last]);
      if (k > last + 1 ? !can_bridge(last, k, flags)
                       : echoes_.phase[k] - echoes_.phase[last] > allowed)
        break;
      path.places.push_back(k);
    }
    const std::size_t next = path.places.back() + 1;
    path.echo_ends = next < flags.size() && std::isfinite(echoes_.phase[next]);
    return path;
  }

  /// The phase across a gap is that of the mean delay at its ends, plus `gap_errors` times the
  /// error of that.
  [[nodiscard]] std::vector<Sounding> soundings(const Path& path, const Numbers& phase,
                                                double gap_errors = 0) const {
    std::vector<Sounding> all;
    for (std::size_t i = 0; i < path.places.size(); ++i) {
      const std::size_t k = path.places[i];
      Sounding next{echoes_.frequency[k], 0, echoes_.delay[k]};
      if (i > 0 && path.places[i - 1] + 1 == k) {
        next.phase = all.back().phase + phase[k] - phase[k - 1];
      } else if (i > 0) {
        const Sounding& last = all.back();
        const double mean = (last.delay + next.delay) / 2;
        const double error = gap_delay_error * mean + std::abs(last.delay - next.delay) / 2;
        next.phase =
            last.phase + 2 * pi * (next.frequency - last.frequency) * (mean + gap_errors * error);
      }
      all.push_back(next);
    }
    return all;
  }

  /// With a first fringe, the layers begin at that frequency.
  [[nodiscard]] std::vector<Knot> peeled(const Layers& layers, std::vector<Sounding> all,
                                         std::optional<double> fringe, double gap_errors = 0,
                                         double thicker = 1) const {
    const double band = echoes_.frequency.back() - echoes_.frequency.front();
    if (fringe) {
      const auto kept = std::ranges::upper_bound(all.begin(), all.end() - 1, *fringe + band / 1000,
                                                 {}, &Sounding::frequency);
      const Sounding origin{*fringe,
                            kept->phase - 2 * pi * (kept->frequency - *fringe) * kept->delay *
                                              (1 + gap_errors * fringe_delay_error),
                            kept->delay};
      all.insert(all.erase(all.begin(), kept), origin);
    }
    std::vector<Knot> knots = knots_of(all, band * thicker);
    peel(layers, knots);
    return knots;
  }

  /// Each shows one source of error: the bridged gaps, and the assumed start.
  [[nodiscard]] std::vector<std::vector<Knot>> variants(const Layers& layers,
                                                        const Path& path) const {
    std::vector<std::vector<Knot>> all;
    if (path.places.back() + 1 - path.places.front() > path.places.size())
      all.push_back(peeled(layers, soundings(path, echoes_.phase, 1), fringe_frequency()));
    const std::vector<Sounding> own = soundings(path, echoes_.phase);
    Layers moved(plasma_);
    if (fringe_) {
      const double later = fringe_->frequency + fringe_->error;
      if (moved.start_at_fringe(later) == Layers::Start::done) {
        all.push_back(peeled(moved, own, later));
        for (Knot& knot : all.emplace_back(peeled(layers, own, fringe_->frequency)))
          knot.x += least_fringe_fraction * (moved.x() - layers.x());
      }
      all.push_back(peeled(layers, own, fringe_->frequency, 1));
    } else if (edge_) {
      const double other = *edge_ + (*edge_ < edge_error ? edge_error : -edge_error);
      if (moved.start_blind(other, own.front().frequency, own.front().delay) == Layers::Start::done)
        all.push_back(peeled(moved, own, {}));
    }
    return all;
  }

  /// The part of each knot's error that comes from the scatter of the measurement.
  void add_scatter(const Layers& layers, const Path& path, std::vector<Knot>& knots) const {
    std::vector<Numbers> places;
    for (const Numbers& phase : echoes_.replicates) {
      const std::vector<Sounding> own = soundings(path, phase);
      Layers start = layers;
      if (edge_ && own.size() > 1) {  // The first delay decides the ramp.
        const double change = (own[1].phase - knot_at(knots, own[1].frequency).phase) /
                              (2 * pi * (own[1].frequency - own[0].frequency));
        std::ignore = start.start_blind(*edge_, own[0].frequency, own[0].delay + change);
      }
      Numbers& x = places.emplace_back();
      for (const Knot& knot : peeled(start, own, fringe_frequency())) x.push_back(knot.x);
    }
    const Numbers errors = jackknife_errors(places, knots.size());
    for (std::size_t k = 0; k < knots.size(); ++k) knots[k].x_error = errors[k];
  }

  [[nodiscard]] std::optional<double> fringe_frequency() const {
    return fringe_ ? std::optional(fringe_->frequency) : std::nullopt;
  }

  [[nodiscard]] Inversion attempt(const std::vector<Flag>& flags) const {
    const std::size_t count = flags.size();
    const Numbers unknown(count, NAN);
    Inversion found{{unknown, unknown}, unknown, flags, cutoff_};
    Layers layers(plasma_);
    const std::size_t first = start(layers, found.flag);
    if (first == count) return found;
    const Path path = path_from(first, found.flag);
    std::vector<Knot> knots = peeled(layers, soundings(path, echoes_.phase), fringe_frequency());
    add_scatter(layers, path, knots);
    const SoundKnots checked = check_knots(knots, plasma_.x.back(), far_end_, path.echo_ends);
    const std::vector<std::vector<Knot>> others = variants(layers, path);

    for (std::size_t k = first; k < count; ++k) {
      if (found.flag[k] != Flag::good) continue;
      const double frequency = echoes_.frequency[k];
      const std::size_t above =
          std::ranges::lower_bound(knots, frequency, {}, &Knot::frequency) - knots.begin();
      if (above >= checked.sound) {
        found.flag[k] = above < checked.faulty ? checked.fault : Flag::hidden;
        if (layers.meets_other_cutoff(frequency)) found.flag[k] = Flag::other_cutoff;
        continue;
      }
      const Knot knot = knot_at(knots, frequency);
      const double thickness = above == 0 ? 0 : knots[above].x - knots[above - 1].x;
      double error =
          std::hypot(knot.x_error, optics_error * knot.half_wavelength(), layer_error * thickness);
      for (const std::vector<Knot>& other : others)
        error = std::hypot(error, knot_at(other, frequency).x - knot.x);
      if (std::isnan(error)) {
        found.flag[k] = Flag::inconsistent;
        continue;
      }
      found.x[k] = knot.x;
      found.density[k] = knot.density;
      found.x_error[k] = error;
    }
    return found;
  }

  const Echoes& echoes_;
  const PlasmaSamples& plasma_;
  Cutoff cutoff_;
  FarEnd far_end_;
  std::optional<double> edge_;
  std::optional<Fringe> fringe_;
};

}  // namespace

Cutoff cutoff_met(const PlasmaSamples& plasma, Mode mode, double highest_frequency,
                  const Assumptions& assumptions) {
  if (mode == Mode::o) return Cutoff::o;
  const double cyclotron = cyclotron_at(plasma, assumptions.edge.value_or(beginning_of(plasma)));
  return assumptions.cutoff.value_or(highest_frequency > cyclotron ? Cutoff::right : Cutoff::left);
}

std::optional<Band> fringe_search(const PlasmaSamples& plasma) {
  const double depth = std::max(fringe_depth, beginning_of(plasma) + fringe_behind);
  const Band search{cyclotron_at(plasma, 0), cyclotron_at(plasma, depth)};
  if (search.high - search.low < fringe_margin) return std::nullopt;
  return Band{search.low - fringe_margin, search.high};
}

Inversion invert(const Echoes& echoes, PlasmaSamples plasma, Mode mode, FarEnd far_end,
                 const Assumptions& assumptions) {
  if (assumptions.cold) {
    std::ranges::fill(plasma.temperature, 0.0);
    plasma.mass.clear();
  }
  if (const Cutoff cutoff = cutoff_met(plasma, mode, echoes.frequency.back(), assumptions);
      cutoff != plasma.electrons.cutoff)
    plasma.weigh({plasma.electrons.model, cutoff}, plasma.density);
  const auto inverter = [&](const Echoes& of) {
    return Inverter(of, plasma, far_end, assumptions.edge);
  };
  if (plasma.mass.empty() || plasma.electrons.model == ElectronModel::mazzucato)
    return inverter(echoes).run();
  const Echoes of_fluid =
      without_hot_phase(echoes, plasma, inverter(echoes).starts_known(),
                        [&](const Echoes& of) { return inverter(of).sketch(); });
  return inverter(of_fluid).run();
}

Inversion invert(const Reflection& reflection, const PlasmaSamples& plasma, Mode mode,
                 FarEnd far_end, const Assumptions& assumptions) {
  return invert(echoes_of(reflection, std::ranges::max(plasma.collision_rate)), plasma, mode,
                far_end, assumptions);
}

Cutoffs true_cutoffs(const PlasmaSamples& plasma, Mode mode, std::span<const double> frequencies,
                     Direction direction) {
  const RayTracer tracer(plasma, FarEnd::absorber, optics_stride(plasma), direction);
  Cutoffs cutoffs;
  for (const double frequency : frequencies) {
    const Ray ray = tracer.trace(mode, frequency);

    cutoffs.x.push_back(ray.end == RayEnd::cutoff ? ray.position : NAN);
    cutoffs.density.push_back(ray.end == RayEnd::cutoff ? turning_of(ray, mode, plasma).density
                                                        : NAN);
  }
  return cutoffs;
}

double distance_to_density(const PlasmaSamples& plasma, double x, double density) {
  double nearest = NAN;
  const std::size_t stride = optics_stride(plasma);
  for (std::size_t i = stride; i < plasma.x.size(); i += stride) {
    const double before = plasma.density[i - stride] - density;
    const double after = plasma.density[i] - density;
    if ((before < 0) == (after < 0)) continue;
    const double place = std::lerp(plasma.x[i - stride], plasma.x[i], before / (before - after));
    nearest = std::fmin(nearest, std::abs(place - x));
  }
  return nearest;
}

}  // namespace yeecho
