#include "app/capi/datasets.hpp"

#include <map>
#include <string>

#include "io/hdf5/result_variables.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho {
namespace {

using Datasets = std::map<std::string, std::vector<double>>;

Datasets datasets_of(const CasePlan& plan, const Result& result) {
  Datasets all;
  std::vector<Variable> variables;
  result_variables(plan.experiment(), plan.plasma(), result, appending_to(variables), Groups::all);
  cyclotron_variables(plan.hot.get(), appending_to(variables));
  for (Variable& variable : variables) {
    if (auto* values = std::get_if<std::vector<double>>(&variable.values))
      all[lower_case(variable.label.path.substr(1))] = std::move(*values);
  }
  return all;
}

}  // namespace

std::vector<double> find_dataset(const CasePlan& plan, const Result& result,
                                 std::string_view path) {
  const std::string key = lower_case(path.substr(path.starts_with('/') ? 1 : 0));
  Datasets all = datasets_of(plan, result);
  if (const auto found = all.find(key); found != all.end()) return std::move(found->second);

  const bool pulse = plan.experiment().waveform().pulse() != nullptr;
  if (pulse && !result.reflection && key.starts_with("reflection/")) {
    throw InputError("path",
                     in_quotes(path) + " needs the whole echo; advance until the run has ended");
  }
  std::vector<std::string_view> known;
  for (const auto& dataset : all) known.push_back(dataset.first);
  throw InputError("path", "this case has no " + in_quotes(path) + "; " + suggestion(key, known));
}

}  // namespace yeecho
