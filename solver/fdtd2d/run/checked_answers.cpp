#include "solver/fdtd2d/run/checked_answers.hpp"

#include <fmt/format.h>

#include <numbers>
#include <set>

#include "solver/check/refine.hpp"
#include "solver/fdtd2d/run/refinement.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The error of a level is this many times its distance from the other one, since the finer keeps
/// up to a third of the coarser one's. At a thin layer, the finer one may be no better.
constexpr double distance_factor = 1.5;
constexpr double finer_distance_factor = 0.5;
/// Above this, the density has a layer or a filament of about one cell.
constexpr double most_resolved_sharpness = 0.1;
/// The checked frames stand for the others, so they must keep this fraction of the tolerance.
constexpr double checked_fraction = 0.5;
/// A frame is unlike the checked ones if it is this many times harder, or as much further from
/// them.
constexpr double harder_factor = 1.5;

/// The grid's error at an upper-hybrid layer is a few times the amplitude that gets there. So that
/// does no harm below this fraction of the tolerance.
constexpr double harmless_tunnelling = 0.1;

/// They keep step with no comb's channels, and include both ends.
std::vector<Question> questions_to_check(const Plan& plan) {
  const std::size_t count = plan.questions.size();
  std::set<std::size_t> places{0, count - 1};
  for (double turn = 0; places.size() < plan.checks(); turn += std::numbers::phi)
    places.insert(static_cast<std::size_t>(std::fmod(turn, 1) * static_cast<double>(count)));
  std::vector<Question> questions;
  questions.reserve(places.size());
  for (const std::size_t place : places) questions.push_back(plan.questions[place]);
  return questions;
}

std::vector<double> as_numbers(const Answer& answer, const Effort& effort) {
  std::vector<double> numbers{answer.hardness.periods, answer.hardness.tunnelling,
                              answer.hardness.roughness, static_cast<double>(effort.frames),
                              static_cast<double>(effort.updates)};
  for (std::size_t k = 0; k < answer.values.size(); ++k)
    numbers.insert(numbers.end(),
                   {answer.values[k].real(), answer.values[k].imag(), answer.slopes[k].real(),
                    answer.slopes[k].imag(), answer.errors[k]});
  return numbers;
}

std::pair<Answer, Effort> from_numbers(std::span<const double> numbers) {
  Answer answer{{}, {}, {}, {numbers[0], numbers[1], numbers[2]}};
  const Effort effort{std::llround(numbers[3]), std::llround(numbers[4])};
  for (numbers = numbers.subspan(5); !numbers.empty(); numbers = numbers.subspan(5)) {
    answer.values.emplace_back(numbers[0], numbers[1]);
    answer.slopes.emplace_back(numbers[2], numbers[3]);
    answer.errors.push_back(numbers[4]);
  }
  return {std::move(answer), effort};
}

}  // namespace

std::vector<Answer> CheckedAnswers::solve(std::span<const Question> questions,
                                          const Settings& settings, const Stopping& stopping,
                                          const Progress& progress) {
  std::vector<Answer> found(questions.size());
  solver_.solve(
      questions, settings, stopping,
      [&](std::size_t k, Answer answer, const Effort& effort) {
        found[k] = std::move(answer);
        effort_.add(effort);
      },
      progress);
  return found;
}

void CheckedAnswers::take_scales(std::span<const Answer> answers) {
  scales_.assign(plan_.antennas(), 0);
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    for (const Answer& answer : answers) scales_[k] += norm(answer.values[k]);
    scales_[k] =
        std::max(std::sqrt(scales_[k] / static_cast<double>(answers.size())), faintest_scale);
  }
}

void CheckedAnswers::take_scales_of_record() {
  std::vector<Answer> all;
  all.reserve(plan_.questions.size());
  for (const Question& question : plan_.questions)
    all.push_back(
        {(checked_.contains(question) ? checked_ : unchecked_).at(question).values, {}, {}});
  take_scales(all);
}

double CheckedAnswers::relative_error(const Answer& answer) const {
  double most = 0;
  for (std::size_t k = 0; k < scales_.size(); ++k)
    most = std::max(most, answer.errors[k] / scales_[k]);
  return most;
}

double CheckedAnswers::largest_error(std::span<const Answer> answers) const {
  double most = 0;
  for (const Answer& answer : answers) most = std::max(most, relative_error(answer));
  return most;
}

bool CheckedAnswers::tunnels(const Answer& answer) const {
  return answer.hardness.tunnelling > harmless_tunnelling * plan_.numerics.tolerance;
}

std::vector<Answer> CheckedAnswers::with_errors(const Comparison& comparison,
                                                bool takes_finer) const {
  std::vector<Answer> taken = takes_finer ? comparison.finer_answers : comparison.answers;
  for (std::size_t index = 0; index < taken.size(); ++index) {
    const Answer& own = comparison.answers[index];
    const Answer& other = comparison.finer_answers[index];
    const bool is_resolved =
        other.hardness.sharpness < most_resolved_sharpness && !has_thin_layer_ && !tunnels(other);
    const double factor = takes_finer && is_resolved ? finer_distance_factor : distance_factor;
    for (std::size_t k = 0; k < own.values.size(); ++k) {
      const double distance =
          std::max(std::abs(own.values[k] - other.values[k]),
                   plan_.slope_step() * std::abs(own.slopes[k] - other.slopes[k]));
      taken[index].errors[k] = factor * distance + other.errors[k];
    }
  }
  return taken;
}

void CheckedAnswers::check(Comparison& comparison, const Stopping& stopping,
                           const Progress& progress) {
  comparison.finer = finer(plan_, comparison.settings, std::ranges::min(scales_));
  comparison.finer_answers = solve(comparison.questions, comparison.finer, stopping, progress);
  has_thin_layer_ = solver_.has_thin_layer(comparison.finer);
}

/// `others` are the frames that follow without a check.
std::optional<CheckedAnswers::Comparison> CheckedAnswers::refine(Comparison comparison,
                                                                 double error, double others,
                                                                 const Progress& progress) {
  const std::optional<Attempt>& before = comparison.before;
  const bool has_stalled = before && error >= stalled_fraction * before->error;
  const Miss miss{.excess = error / (checked_fraction * plan_.numerics.tolerance),
                  .has_thin_layer = has_thin_layer_ || std::ranges::any_of(comparison.answers,
                                                                           [&](const Answer& one) {
                                                                             return tunnels(one);
                                                                           }),
                  .may_keep_level = comparison.settings.level >= 0 && !has_stalled,
                  .faintest = std::ranges::min(scales_),
                  .checks = others > 0 ? static_cast<double>(comparison.questions.size()) : 1,
                  .others = others};
  Settings from = comparison.settings;
  if (has_stalled) from.cells_per_wavelength = before->cells_per_wavelength;
  const std::optional<Settings> next = settings_after(plan_, from, miss, backend_.memory());
  if (!next) return std::nullopt;
  if (next != comparison.finer)
    comparison.finer_answers = solve(comparison.questions, *next, {scales_}, progress);
  Comparison after{*next, std::move(comparison.questions), std::move(comparison.finer_answers)};
  if (next->level == from.level) after.before = Attempt{error, from.cells_per_wavelength};
  return after;
}

void CheckedAnswers::choose_level(const Progress& progress) {
  const double tolerance = plan_.numerics.tolerance;
  const auto others = static_cast<double>(plan_.questions.size() - plan_.checks());
  const double fraction =
      1 - plan_.largest_frame().updates / (plan_.frame.updates + plan_.other_frame.updates);
  Comparison best{
      plan_.keeps_finer() ? coarser(plan_, settings_) : settings_, questions_to_check(plan_), {}};
  best.answers = solve(best.questions, best.settings, {}, progress.part(0, fraction));
  // If only a part of a band tunnels, that part is refined alone.
  if (2 * std::ranges::count_if(best.answers, [&](const Answer& one) { return tunnels(one); }) <=
      std::ssize(best.answers)) {
    for (std::size_t k = best.answers.size(); k-- > 0;) {
      if (!tunnels(best.answers[k])) continue;
      best.answers.erase(best.answers.begin() + static_cast<std::ptrdiff_t>(k));
      best.questions.erase(best.questions.begin() + static_cast<std::ptrdiff_t>(k));
    }
  }
  double error = HUGE_VAL;
  int stalls = 0;
  for (;;) {
    take_scales(best.answers);
    last_echo_ = std::ranges::max(best.answers, {}, &Answer::last_echo).last_echo;
    // A level that has missed may have lacked an echo.
    check(best, refinements_.empty() ? stopping() : Stopping{scales_}, progress.part(fraction, 1));
    settings_ = plan_.keeps_finer() ? best.finer : best.settings;
    samples_ = with_errors(best, plan_.keeps_finer());
    const double before = std::exchange(error, largest_error(samples_));
    if (error <= (others > 0 ? checked_fraction : 1) * tolerance) break;
    // With the user's cells, a level only removes the errors of the box.
    stalls = error > stalled_fraction * before ? stalls + 1 : 0;
    if (stalls >= (plan_.numerics.cells_per_wavelength ? 1 : 2)) break;
    std::optional<Comparison> next = refine(best, error, others, progress.part(0, fraction));
    if (!next) break;
    refinements_.push_back(change_in_words(
        settings_, plan_.keeps_finer() ? finer(plan_, next->settings, 1) : next->settings));
    best = std::move(*next);
  }

  for (std::size_t k = 0; k < samples_.size(); ++k) checked_[best.questions[k]] = samples_[k];
  typical_errors_.assign(plan_.antennas(), 0);
  for (const Answer& answer : samples_) {
    hardest_.take(answer.hardness);
    for (std::size_t k = 0; k < answer.errors.size(); ++k)
      typical_errors_[k] = std::max(typical_errors_[k], answer.errors[k]);
    widest_gap_ = std::max(widest_gap_, distance_to_samples(answer));
  }
  if (error > tolerance && others > 0 && !is_limited_by_user(plan_.experiment, plan_.numerics)) {
    throw RunError(
        "grid.phase_tolerance_rad",
        fmt::format(
            "refinement could not keep it: the frames that were checked are off by {:.2g}, above "
            "the tolerance of {:g}; {}",
            error, tolerance, advice()));
  }
}

std::string CheckedAnswers::advice() const {
  if (plan_.numerics.cells_per_wavelength)
    return R"(raise grid.cells_per_wavelength, or set it to "auto")";
  if (plan_.precision == Precision::single_precision) return "leave out --precision single";
  if (std::ranges::any_of(checked_, [&](const auto& one) {
        return tunnels(one.second) &&
               relative_error(one.second) > checked_fraction * plan_.numerics.tolerance;
      }))
    return "the wave tunnels to the upper-hybrid layer, so raise the frequency, add some "
           "plasma.collision_rate_per_s, or loosen grid.phase_tolerance_rad";
  if (has_thin_layer_)
    return "the density has a jump or a thin layer, so smooth that over a quarter of a wavelength, "
           "or loosen grid.phase_tolerance_rad";
  return "smooth any layer that is thinner than a quarter of a wavelength, add some "
         "plasma.collision_rate_per_s if the plasma rings, or loosen grid.phase_tolerance_rad";
}

void CheckedAnswers::solve_segments(std::size_t first, std::size_t end, SegmentStore* store,
                                    const Progress& progress) {
  // A segment holds a list of numbers for each of its questions that has not been checked.
  struct Segment {
    SegmentData data;
    std::size_t missing = 0;
  };
  std::map<std::size_t, Segment> open;
  std::vector<Question> questions;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t segment = first; segment < end; ++segment) {
    const bool is_kept = store != nullptr && store->has(segment);
    const SegmentData kept = is_kept ? store->recall(segment) : SegmentData();
    std::size_t count = 0;
    for (std::size_t index = plan_.start_of(segment); index < plan_.start_of(segment + 1);
         ++index) {
      const Question& question = plan_.questions[index];
      if (checked_.contains(question)) continue;
      if (is_kept) {
        auto [answer, effort] = from_numbers(kept.at(count));
        unchecked_[question] = std::move(answer);
        effort_.add(effort);
      } else {
        questions.push_back(question);
        places.emplace_back(segment, count);
      }
      ++count;
    }
    if (store == nullptr || is_kept) continue;
    if (count == 0) store->keep(segment, {});
    open[segment] = {SegmentData(count), count};
  }
  const auto take = [&](std::size_t k, Answer answer, const Effort& effort) {
    if (const auto [index, place] = places[k]; store != nullptr) {
      Segment& segment = open.at(index);
      segment.data[place] = as_numbers(answer, effort);
      if (--segment.missing == 0) store->keep(index, std::move(segment.data));
    }
    unchecked_[questions[k]] = std::move(answer);
    effort_.add(effort);
  };
  solver_.solve(questions, settings_, stopping(), take, progress);
}

double CheckedAnswers::distance_to_samples(const Answer& answer) const {
  double nearest = HUGE_VAL;
  for (const Answer& sample : samples_) {
    double farthest = 0;
    for (std::size_t k = 0; k < scales_.size(); ++k)
      farthest = std::max(farthest, std::abs(answer.values[k] - sample.values[k]) / scales_[k]);
    if (&sample != &answer) nearest = std::min(nearest, farthest);
  }
  return std::isinf(nearest) ? 0 : nearest;
}

/// A brief event, such as a passing filament, falls between the samples. It shows in the density or
/// in the signal.
bool CheckedAnswers::is_like_the_samples(const Answer& answer) const {
  const Hardness& own = answer.hardness;
  return own.periods <= harder_factor * hardest_.periods &&
         own.roughness <= harder_factor * hardest_.roughness &&
         (!tunnels(answer) || own.tunnelling <= harder_factor * hardest_.tunnelling) &&
         distance_to_samples(answer) <= harder_factor * widest_gap_ + largest_error(samples_);
}

/// Each one is refined as far as it needs.
void CheckedAnswers::check_alone(std::vector<Question> questions, const Progress& progress) {
  std::optional<Comparison> open = Comparison{settings_, std::move(questions), {}};
  for (const Question& question : open->questions)
    open->answers.push_back(std::move(unchecked_.extract(question).mapped()));
  while (open && !open->questions.empty()) {
    check(*open, {scales_}, progress);
    const bool takes_finer = !plan_.numerics.cells_per_wavelength;
    const std::vector<Answer> found = with_errors(*open, takes_finer);
    Comparison missed{open->settings, {}, {}, open->finer, {}, open->before};
    for (std::size_t k = 0; k < open->questions.size(); ++k) {
      checked_[open->questions[k]] = found[k];
      if (relative_error(found[k]) <= checked_fraction * plan_.numerics.tolerance) continue;
      missed.questions.push_back(open->questions[k]);
      missed.answers.push_back(open->answers[k]);
      missed.finer_answers.push_back(open->finer_answers[k]);
    }
    if (missed.questions.empty() || !takes_finer) return;
    open = refine(std::move(missed), largest_error(found), 0, progress);
  }
}

std::vector<Answer> CheckedAnswers::answers(std::span<const Question> questions,
                                            const Progress& progress) {
  std::set<Question> unique;
  for (const Question& question : questions) {
    if (!checked_.contains(question)) unique.insert(question);
  }
  std::vector<Question> missing;
  std::ranges::copy_if(unique, std::back_inserter(missing),
                       [&](const Question& one) { return !unchecked_.contains(one); });
  std::vector<Answer> found = solve(missing, settings_, stopping(), progress);
  for (std::size_t k = 0; k < missing.size(); ++k) unchecked_[missing[k]] = std::move(found[k]);

  std::vector<Question> harder;
  std::ranges::copy_if(unique, std::back_inserter(harder), [&](const Question& one) {
    return !is_like_the_samples(unchecked_.at(one));
  });
  check_alone(std::move(harder), progress);

  std::vector<Answer> all;
  all.reserve(questions.size());
  for (const Question& question : questions) {
    const bool is_checked = checked_.contains(question);
    Answer& answer = all.emplace_back((is_checked ? checked_ : unchecked_).at(question));
    for (std::size_t k = 0; !is_checked && k < answer.errors.size(); ++k)
      answer.errors[k] += typical_errors_[k];
  }
  return all;
}

}  // namespace yeecho::fdtd2d
