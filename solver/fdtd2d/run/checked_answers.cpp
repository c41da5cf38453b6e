#include "solver/fdtd2d/run/checked_answers.hpp"

#include <fmt/format.h>

#include <numbers>
#include <set>

#include "solver/check/check.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The finer solve keeps a part of the error, so that is this many times their distance.
constexpr double distance_factor = 1.5;
/// The checked frames stand for the others, so they must keep this fraction of the tolerance.
constexpr double checked_fraction = 0.5;
/// A frame is harder than the checked ones if it rings, or tunnels, this many times more.
constexpr double harder_factor = 1.5;

/// A refinement that leaves more than this fraction of the error has not helped.
constexpr double stalled_fraction = 0.8;
/// Refinement ends at this level, or where it takes both this long on a core and this many times
/// the first level's work.
constexpr int highest_level = 6;
constexpr double most_core_seconds = 200;
constexpr double most_times_first = 100;

/// The grid's error at an upper-hybrid layer is up to a few times the amplitude that gets there.
constexpr double harmless_tunnelling = 0.1;
/// That error is of second order in the cells along x. They are refined by a factor between these.
constexpr double least_aspect_step = 1.4;
constexpr double most_aspect_step = 3;

/// In a smooth plasma the error falls with about this power of the cells. A long record that misses
/// by little gets the cells for a part of its limit. It has this many frames for each that is
/// checked.
constexpr double cell_order = 6;
constexpr double cell_step_margin = 1.6;
constexpr double most_cell_step = 1.3;
constexpr double fewest_others = 8;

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
  std::vector<double> numbers{answer.periods, answer.tunnelling, static_cast<double>(effort.frames),
                              static_cast<double>(effort.updates)};
  for (std::size_t k = 0; k < answer.values.size(); ++k)
    numbers.insert(numbers.end(),
                   {answer.values[k].real(), answer.values[k].imag(), answer.slopes[k].real(),
                    answer.slopes[k].imag(), answer.errors[k]});
  return numbers;
}

std::pair<Answer, Effort> from_numbers(std::span<const double> numbers) {
  Answer answer{{}, {}, {}, numbers[0], numbers[1]};
  const Effort effort{std::llround(numbers[2]), std::llround(numbers[3])};
  for (numbers = numbers.subspan(4); !numbers.empty(); numbers = numbers.subspan(5)) {
    answer.values.emplace_back(numbers[0], numbers[1]);
    answer.slopes.emplace_back(numbers[2], numbers[3]);
    answer.errors.push_back(numbers[4]);
  }
  return {std::move(answer), effort};
}

}  // namespace

std::vector<Answer> CheckedAnswers::solve(std::span<const Question> questions,
                                          const Settings& settings, std::span<const double> scales,
                                          const Progress& progress) {
  std::vector<Answer> found(questions.size());
  solver_.solve(
      questions, settings, scales,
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

bool CheckedAnswers::tunnels(const Answer& answer) const {
  return answer.tunnelling > harmless_tunnelling * plan_.numerics.tolerance;
}

void CheckedAnswers::check(Comparison& comparison, const Progress& progress) {
  comparison.finer = finer(plan_, comparison.settings, std::ranges::min(scales_));
  comparison.finer_answers = solve(comparison.questions, comparison.finer, scales_, progress);
  has_jumps_ = solver_.has_jumps(comparison.finer);
  for (std::size_t index = 0; index < comparison.answers.size(); ++index) {
    Answer& own = comparison.answers[index];
    const Answer& other = comparison.finer_answers[index];
    for (std::size_t k = 0; k < own.values.size(); ++k) {
      const double distance =
          std::max(std::abs(own.values[k] - other.values[k]),
                   plan_.slope_step() * std::abs(own.slopes[k] - other.slopes[k]));
      own.errors[k] = distance_factor * distance + other.errors[k];
    }
  }
}

/// `others` are the frames that follow without a check.
std::optional<CheckedAnswers::Comparison> CheckedAnswers::refine(Comparison comparison,
                                                                 double others,
                                                                 const Progress& progress) {
  const double faintest = std::ranges::min(scales_);
  Settings next = refined(plan_, comparison.settings, faintest);
  double error = 0;
  bool has_thin_layer = has_jumps_;
  for (const Answer& answer : comparison.answers) {
    error = std::max(error, relative_error(answer));
    has_thin_layer = has_thin_layer || tunnels(answer);
  }
  // As long as it helps, only the cells are refined where that is much cheaper than a whole level.
  const double excess = error / (checked_fraction * plan_.numerics.tolerance);
  const double cell_step = std::pow(cell_step_margin * excess, 1 / cell_order);
  const bool is_worth_it =
      cell_step < most_cell_step &&
      others > fewest_others * static_cast<double>(comparison.questions.size());
  const bool keeps_level = !plan_.numerics.cells_per_wavelength &&
                           (has_thin_layer || is_worth_it) &&
                           error < stalled_fraction * comparison.error_before;
  if (keeps_level) {
    next = comparison.settings;
    // A jump or a resonance is thin along x only.
    if (has_thin_layer)
      next.aspect *= std::clamp(std::sqrt(excess), least_aspect_step, most_aspect_step);
    if (!has_thin_layer) next.cells_per_wavelength *= cell_step;
  }
  if (next.level > highest_level) return std::nullopt;
  const double checks = others > 0 ? static_cast<double>(comparison.questions.size()) : 1;
  const auto seconds = [&](const FrameCost& own, const FrameCost& finer_one) {
    return (others + checks) * own.core_seconds + checks * finer_one.core_seconds;
  };
  const FrameCost checking = frame_cost(plan_, finer(plan_, next, faintest));
  double wanted = seconds(frame_cost(plan_, next), checking);
  // Along x, the work grows as the error falls. So a step is in vain if it leaves far too much to
  // do.
  if (keeps_level && comparison.settings.aspect > 1)
    wanted *= std::max(excess / std::pow(2 * most_aspect_step, 2), 1.0);
  if (wanted >
          std::max(most_core_seconds, most_times_first * seconds(plan_.frame, plan_.finer_frame)) ||
      checking.bytes > host_memory() / 2 ||
      device_bytes_per_cell * static_cast<double>(checking.grid.size()) > backend_.memory())
    return std::nullopt;
  if (next != comparison.finer)
    comparison.finer_answers = solve(comparison.questions, next, scales_, progress);
  return Comparison{next, std::move(comparison.questions), std::move(comparison.finer_answers), {},
                    {},   keeps_level ? error : HUGE_VAL};
}

void CheckedAnswers::choose_level(const Progress& progress) {
  const double tolerance = plan_.numerics.tolerance;
  const auto others = static_cast<double>(plan_.questions.size() - plan_.checks());
  const double fraction = plan_.frame.updates / (plan_.frame.updates + plan_.finer_frame.updates);
  Comparison best{settings_, questions_to_check(plan_), {}};
  best.answers = solve(best.questions, settings_, {}, progress.part(0, fraction));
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
  for (Progress part = progress.part(fraction, 1);; part = progress.part(1, 1)) {
    take_scales(best.answers);
    check(best, part);
    const double before = std::exchange(error, 0);
    for (const Answer& answer : best.answers) error = std::max(error, relative_error(answer));
    if (error <= (others > 0 ? checked_fraction : 1) * tolerance) break;
    // With the user's cells, a level only removes the errors of the box.
    stalls = error > stalled_fraction * before ? stalls + 1 : 0;
    if (stalls >= (plan_.numerics.cells_per_wavelength ? 1 : 2)) break;
    const int level = best.settings.level;
    std::optional<Comparison> next = refine(best, others, progress.part(1, 1));
    if (!next) break;
    best = std::move(*next);
    const Settings& now = best.settings;
    refinements_.push_back(
        now.level == level
            ? fmt::format("{:.3g} cells a wavelength{}", now.aspect * now.cells_per_wavelength,
                          now.aspect > 1 ? " along x" : "")
        : plan_.numerics.cells_per_wavelength
            ? "a larger box"
            : fmt::format("{:.3g} cells a wavelength and a larger box", now.cells_per_wavelength));
  }

  settings_ = best.settings;
  hardest_.errors.assign(plan_.antennas(), 0);
  for (std::size_t index = 0; index < best.answers.size(); ++index) {
    const Answer& answer = checked_[best.questions[index]] = best.answers[index];
    for (std::size_t k = 0; k < answer.errors.size(); ++k)
      hardest_.errors[k] = std::max(hardest_.errors[k], answer.errors[k]);
    hardest_.periods = std::max(hardest_.periods, answer.periods);
    hardest_.tunnelling = std::max(hardest_.tunnelling, answer.tunnelling);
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
  if (has_jumps_)
    return "the density jumps, so smooth that over a quarter of a wavelength, or loosen "
           "grid.phase_tolerance_rad";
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
  solver_.solve(questions, settings_, scales_, take, progress);
}

/// Each one is refined as far as it needs.
void CheckedAnswers::check_alone(std::vector<Question> questions, const Progress& progress) {
  std::optional<Comparison> open = Comparison{settings_, std::move(questions), {}};
  for (const Question& question : open->questions)
    open->answers.push_back(std::move(unchecked_.extract(question).mapped()));
  while (open && !open->questions.empty()) {
    check(*open, progress);
    Comparison missed{open->settings, {}, {}, open->finer, {}, open->error_before};
    for (std::size_t k = 0; k < open->questions.size(); ++k) {
      checked_[open->questions[k]] = open->answers[k];
      if (relative_error(open->answers[k]) <= checked_fraction * plan_.numerics.tolerance) continue;
      missed.questions.push_back(open->questions[k]);
      missed.answers.push_back(open->answers[k]);
      missed.finer_answers.push_back(open->finer_answers[k]);
    }
    if (missed.questions.empty() || plan_.numerics.cells_per_wavelength) return;
    open = refine(std::move(missed), 0, progress);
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
  std::vector<Answer> found = solve(missing, settings_, scales_, progress);
  for (std::size_t k = 0; k < missing.size(); ++k) unchecked_[missing[k]] = std::move(found[k]);

  std::vector<Question> harder;
  std::ranges::copy_if(unique, std::back_inserter(harder), [&](const Question& one) {
    const Answer& answer = unchecked_.at(one);
    return answer.periods > harder_factor * hardest_.periods ||
           (tunnels(answer) && answer.tunnelling > harder_factor * hardest_.tunnelling);
  });
  check_alone(std::move(harder), progress.part(1, 1));

  std::vector<Answer> all;
  all.reserve(questions.size());
  for (const Question& question : questions) {
    const bool is_checked = checked_.contains(question);
    Answer& answer = all.emplace_back((is_checked ? checked_ : unchecked_).at(question));
    for (std::size_t k = 0; !is_checked && k < answer.errors.size(); ++k)
      answer.errors[k] += hardest_.errors[k];
  }
  return all;
}

}  // namespace yeecho::fdtd2d
