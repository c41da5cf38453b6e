#include "app/capi/datasets.hpp"

#include <map>
#include <string>

#include "solver/model/errors.hpp"
#include "solver/model/names.hpp"

namespace yeecho {
namespace {

using Datasets = std::map<std::string, std::vector<double>>;

void append(Datasets& datasets, const std::string& path, const std::vector<Complex>& values) {
  std::vector<double>& real = datasets[path + "_re"];
  std::vector<double>& imaginary = datasets[path + "_im"];
  for (const Complex& value : values) {
    real.push_back(value.real());
    imaginary.push_back(value.imag());
  }
}

Datasets datasets_of(const Plan& plan, const Result& result) {
  Datasets all{{"plasma/x", plan.plasma.x}, {"plasma/density", plan.plasma.density}};
  if (const auto& echo = result.echo) {
    all["echo/time"] = echo->time;
    all["echo/launched"] = echo->launched;
    all["echo/co"] = echo->co;
    all["echo/cross"] = echo->cross;
  }
  if (const auto& reflection = result.reflection) {
    all["reflection/frequency"] = reflection->frequency;
    all["reflection/phase"] = reflection->phase;
    all["reflection/group_delay"] = reflection->group_delay;
    append(all, "reflection/co", reflection->co);
    append(all, "reflection/cross", reflection->cross);
  }
  if (const auto& reception = result.reception) {
    all["receiver/time"] = reception->time;
    std::vector<double>& frequency = all["receiver/frequency"];
    for (const Channel& channel : reception->channels) {
      frequency.insert(frequency.end(), channel.frequency.begin(), channel.frequency.end());
      append(all, "receiver/co", channel.co);
      append(all, "receiver/cross", channel.cross);
    }
  }
  return all;
}

}  // namespace

std::vector<double> find_dataset(const Plan& plan, const Result& result, std::string_view path) {
  const std::string key = lower_case(path.substr(path.starts_with('/') ? 1 : 0));
  Datasets all = datasets_of(plan, result);
  if (const auto found = all.find(key); found != all.end()) return std::move(found->second);

  const bool pulse = std::holds_alternative<Pulse>(plan.spec.source.signal);
  if (pulse && !result.reflection && key.starts_with("reflection/")) {
    throw InputError("path",
                     in_quotes(path) + " needs the whole echo; advance until the run has ended");
  }
  std::vector<std::string_view> known;
  for (const auto& dataset : all) known.push_back(dataset.first);
  throw InputError("path", "this case has no " + in_quotes(path) + "; " + suggestion(key, known));
}

}  // namespace yeecho
