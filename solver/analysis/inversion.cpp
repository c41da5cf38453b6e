#include "solver/analysis/inversion.hpp"

#include <algorithm>
#include <cmath>

#include "solver/analysis/error_bars.hpp"
#include "solver/analysis/hot_phase.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The first fringe is looked for from this fraction of the antenna's cyclotron frequency, which
/// leaves room for a wrong field,
constexpr double lowest_fringe = 0.95;
/// to that at this many metres from the antenna,
constexpr double fringe_depth = 0.15;
/// or at this many behind where the known plasma begins, if that is deeper.
constexpr double fringe_behind = 0.04;
/// That search must span so many Hz, or the field cannot place the fringe.
constexpr double narrowest_search = 0.5e9;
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

double blur_of(const Echoes& echoes) { return echoes.probe ? echoes.probe->blur : 0; }

/// A pass, and which of its knots are sound.
struct Attempt {
  Attempt(const Echoes& echoes, const PlasmaSamples& plasma, FarEnd far_end,
          std::optional<double> edge, std::vector<Flag> flags)
      : pass(echoes, plasma, edge, std::move(flags)) {
    if (!pass.has_start()) return;
    knots = pass.peeled(echoes.phase);
    const std::size_t count =
        std::ranges::find_if(knots, [](const Knot& knot) { return !std::isfinite(knot.x); }) -
        knots.begin();
    smoother.emplace(std::span(knots).first(count), blur_of(echoes));
    scatter = scatter_of(pass, *smoother, count);
    std::vector<Knot> resolved =
        without_ripples(knots, smoother->smoothed(positions_of(knots, count)));
    for (std::size_t k = 0; k < count; ++k) resolved[k].x_error = scatter[k];
    const SoundKnots checked = check_knots(resolved, plasma.x.back(), far_end, pass.echo_ends());
    sound = checked.sound;
    for (std::size_t k = 0; k < pass.flags.size(); ++k) {
      const std::size_t above =
          std::ranges::lower_bound(knots, echoes.frequency[k], {}, &Knot::frequency) -
          knots.begin();
      if (pass.flags[k] != Flag::good || above < sound) continue;
      pass.flags[k] = pass.front().meets_other_cutoff(echoes.frequency[k]) ? Flag::other_cutoff
                      : above < checked.faulty                             ? checked.fault
                                                                           : Flag::hidden;
    }
    if (sound < count) smoother.emplace(std::span(knots).first(sound), blur_of(echoes));
  }

  [[nodiscard]] std::ptrdiff_t count(Flag flag, std::size_t from = 0) const {
    return std::ranges::count(std::span(pass.flags).subspan(from), flag);
  }

  LayerPass pass;
  std::vector<Knot> knots;
  std::size_t sound = 0;
  std::optional<Smoother> smoother;
  Numbers scatter;
};

/// Flags the first inconsistent stretch that was `found`, and a little on each side of it. Returns
/// false if nothing is hidden behind one.
bool cut_out_fault(const std::vector<Flag>& found, std::vector<Flag>& flags) {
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

/// A faulty layer is cut out, and the inversion is tried again. If that does not mend it, the fault
/// is one of the plasma, such as a valley, and the attempt before stands.
std::shared_ptr<const Attempt> best_attempt(const Echoes& echoes, const PlasmaSamples& plasma,
                                            FarEnd far_end, std::optional<double> edge) {
  std::vector<Flag> flags = echoes.flag;
  auto best = std::make_shared<const Attempt>(echoes, plasma, far_end, edge, flags);
  auto last = best;
  for (int repair = 0; repair < most_repairs && cut_out_fault(last->pass.flags, flags); ++repair) {
    last = std::make_shared<const Attempt>(echoes, plasma, far_end, edge, flags);
    // Next to a real peak, a cut can leave a few layers that only seem sound.
    const auto regained = last->count(
        Flag::good, std::ranges::find(best->pass.flags, Flag::hidden) - best->pass.flags.begin());
    const bool is_mended = regained > (last->count(Flag::hidden) == 0 ? 0 : std::ssize(flags) / 10);
    if (is_mended && last->count(Flag::good) > best->count(Flag::good)) best = last;
  }
  return best;
}

Inversion inversion_of(const Attempt& attempt, double field_error) {
  const LayerPass& pass = attempt.pass;
  const Numbers& frequency = pass.echoes.frequency;
  const Numbers unknown(frequency.size(), NAN);
  Inversion found{{unknown, unknown},
                  unknown,
                  pass.flags,
                  pass.front().plasma().electrons.cutoff,
                  unknown,
                  unknown};
  if (attempt.count(Flag::good) == 0) return found;
  const auto knots = std::span(attempt.knots).first(attempt.sound);
  const TestedProfile tested =
      tested_profile(pass, knots, attempt.smoother.value(),
                     attempt.sound < attempt.knots.size() || pass.echo_ends());
  const ErrorBars bars =
      error_bars(pass, knots, *attempt.smoother, tested.x, attempt.scatter, field_error);
  found.start_shift = bars.start_shift;
  found.field_excess = bars.field_excess;
  found.drift = bars.drift;
  for (std::size_t k = 0; k < frequency.size(); ++k) {
    if (found.flag[k] != Flag::good) continue;
    const std::size_t above =
        std::ranges::lower_bound(knots, frequency[k], {}, &Knot::frequency) - knots.begin();
    const std::size_t below = above - std::min<std::size_t>(above, 1);
    const auto here = [&](const Numbers& values) {
      if (above == below) return values[above];
      return std::lerp(values[below], values[above],
                       (frequency[k] - knots[below].frequency) /
                           (knots[above].frequency - knots[below].frequency));
    };
    const double error = std::hypot(here(tested.error), here(bars.scatter), here(bars.assumed));
    if (!std::isfinite(error + here(tested.x))) {
      found.flag[k] = Flag::inconsistent;
      continue;
    }
    found.x[k] = here(tested.x);
    found.density[k] = pass.front().reflecting_density(found.x[k], frequency[k]);
    found.x_error[k] = error;
    found.x_scatter[k] = here(bars.scatter);
    found.field_shift[k] = here(bars.field_shift);
  }
  return found;
}

/// One pass with thick layers, and without errors.
Cutoffs sketch(const Echoes& echoes, const PlasmaSamples& plasma, std::optional<double> edge) {
  Cutoffs found{Numbers(echoes.flag.size(), NAN), Numbers(echoes.flag.size(), NAN)};
  const LayerPass pass(echoes, plasma, edge, echoes.flag);
  if (!pass.has_start()) return found;
  const std::vector<Knot> knots = pass.peeled(echoes.phase, {.thicker = 16});
  for (const std::size_t k : pass.places()) {
    const Knot knot = knot_at(knots, echoes.frequency[k]);
    if (!(knot.x < plasma.x.back())) break;
    found.x[k] = knot.x;
    found.density[k] = knot.density;
  }
  return found;
}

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
  if (search.high - search.low < narrowest_search) return std::nullopt;
  return Band{lowest_fringe * search.low, search.high};
}

Inversion invert(Echoes echoes, PlasmaSamples plasma, Mode mode, FarEnd far_end,
                 const Assumptions& assumptions) {
  if (assumptions.cold) {
    plasma.temperature = std::vector<double>(plasma.x.size());
    plasma.mass = {};
  }
  if (const Cutoff cutoff = cutoff_met(plasma, mode, echoes.frequency.back(), assumptions);
      cutoff != plasma.electrons.cutoff)
    plasma.weigh({plasma.electrons.model, cutoff}, plasma.density);
  const std::optional<double> edge = assumptions.edge;
  if (!plasma.mass.empty() && plasma.electrons.model == ElectronModel::relativistic) {
    const bool starts_known = !edge && !echoes.fringe;
    echoes = without_hot_phase(std::move(echoes), plasma, starts_known,
                               [&](const Echoes& of) { return sketch(of, plasma, edge); });
  }
  return inversion_of(*best_attempt(echoes, plasma, far_end, edge), assumptions.field_error);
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
