#pragma once
// The rule for errors in two dimensions. A record costs too much to run twice, so the check comes
// first: some of its frames are solved at two levels, and the level is raised until they agree.

#include "solver/fdtd2d/run/frame_solver.hpp"
#include "solver/interface/observer.hpp"

namespace yeecho::fdtd2d {

/// Every member that solves throws as FrameSolver::solve does.
class CheckedAnswers {
 public:
  /// The plan and the backend must outlive it.
  CheckedAnswers(const Plan& plan, const Backend& backend, int threads)
      : plan_(plan), backend_(backend), solver_(plan, backend, threads), settings_(plan.settings) {}

  /// This comes first. It depends on the plan alone, so all shards choose alike. Throws RunError if
  /// no level keeps the tolerance, and the rest of the record would be solved in vain.
  void choose_level(const Progress& progress);

  /// Answers the first questions of these time segments. The store, if any, gives those that it has
  /// and takes the others.
  void solve_segments(std::size_t first, std::size_t end, SegmentStore* store,
                      const Progress& progress);

  /// Once all first questions have their answers, each antenna's scale is its rms over them.
  void take_scales_of_record();

  /// With their errors. A frame that is unlike all that were checked gets a check of its own.
  [[nodiscard]] std::vector<Answer> answers(std::span<const Question> questions,
                                            const Progress& progress);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<double>& scales() const { return scales_; }
  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] const std::vector<std::string>& refinements() const { return refinements_; }
  /// What the user can do about an error that remains.
  [[nodiscard]] std::string advice() const;

 private:
  /// What a refinement started from.
  struct Attempt {
    double error;
    double cells_per_wavelength;
  };
  /// Answers at one level, with what the finer solve has shown of them.
  struct Comparison {
    Settings settings;
    std::vector<Question> questions;
    std::vector<Answer> answers;
    Settings finer = {};
    std::vector<Answer> finer_answers = {};
    std::optional<Attempt> before = {};  ///< The last refinement, if that kept the level.
  };

  std::vector<Answer> solve(std::span<const Question> questions, const Settings& settings,
                            const Stopping& stopping, const Progress& progress);
  [[nodiscard]] Stopping stopping() const { return {scales_, last_echo_}; }
  /// Solves the finer answers.
  void check(Comparison& comparison, const Stopping& stopping, const Progress& progress);
  /// The answers of one of the two levels.
  [[nodiscard]] std::vector<Answer> with_errors(const Comparison& comparison,
                                                bool takes_finer) const;
  /// The same questions at the next level, not yet checked. Nothing if that takes too much.
  std::optional<Comparison> refine(Comparison comparison, double error, double others,
                                   const Progress& progress);
  void check_alone(std::vector<Question> questions, const Progress& progress);
  void take_scales(std::span<const Answer> answers);
  [[nodiscard]] double distance_to_samples(const Answer& answer) const;
  [[nodiscard]] bool is_like_the_samples(const Answer& answer) const;
  [[nodiscard]] bool tunnels(const Answer& answer) const;
  [[nodiscard]] double largest_error(std::span<const Answer> answers) const;
  [[nodiscard]] double relative_error(const Answer& answer) const;

  const Plan& plan_;
  const Backend& backend_;
  FrameSolver solver_;
  Settings settings_;
  std::vector<double> scales_;
  double last_echo_ = 0;  ///< Of the frames that chose the level.
  /// The answers that chose the level, their largest errors and hardness, and how far one of them
  /// lies at most from the next.
  std::vector<Answer> samples_;
  std::vector<double> typical_errors_;
  Hardness hardest_;
  double widest_gap_ = 0;
  std::map<Question, Answer> unchecked_;
  std::map<Question, Answer> checked_;
  bool has_thin_layer_ = false;
  Effort effort_;
  std::vector<std::string> refinements_;
};

}  // namespace yeecho::fdtd2d
