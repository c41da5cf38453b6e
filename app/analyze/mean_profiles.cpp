#include "app/analyze/mean_profiles.hpp"

#include <algorithm>

namespace yeecho {

void MeanProfiles::Moments::add(double value) {
  if (std::isnan(value)) return;
  const double step = value - mean;
  mean += step / ++count;
  squares += step * (value - mean);
}

MeanProfiles::MeanProfiles(const ConfigFile& config)
    : leaders_(config.ensemble_leaders()), has_company_(leaders_.size()) {
  for (std::size_t index = 0; index < leaders_.size(); ++index) {
    if (leaders_[index] != index) has_company_[leaders_[index]] = true;
  }
}

void MeanProfiles::add(std::size_t index, const std::vector<Variable>& variables) {
  const auto find = [&](const char* path) -> const std::vector<double>* {
    const auto found = std::ranges::find_if(
        variables, [&](const Variable& one) { return one.label.path == path; });
    return found == variables.end() ? nullptr : &std::get<std::vector<double>>(found->values);
  };
  const std::vector<double>* frequency = find("/profile/frequency");
  if (frequency == nullptr || !has_company_[leaders_[index]]) return;
  const std::vector<double>& x = *find("/profile/x");
  const std::vector<double>& density = *find("/profile/density");
  std::vector<Layer>& layers = layers_[leaders_[index]];
  layers.resize(std::max(layers.size(), frequency->size()));
  for (std::size_t k = 0; k < frequency->size(); ++k) {
    layers[k].frequency = (*frequency)[k];
    layers[k].x.add(x[k]);
    layers[k].density.add(density[k]);
  }
}

void MeanProfiles::write(Writer& writer, const std::vector<std::size_t>& members,
                         const std::string& coordinates, Findings& findings) const {
  std::size_t width = 0;
  for (const auto& entry : layers_) width = std::max(width, entry.second.size());
  if (width == 0) return;
  std::vector<Layer> all(members.size() * width);
  for (std::size_t g = 0; g < members.size(); ++g) {
    const auto found = layers_.find(leaders_[members[g]]);
    if (found != layers_.end()) std::ranges::copy(found->second, &all[g * width]);
  }
  writer.write(index_scale("/ensemble/layer", "layer of the mean profile", width));
  const auto put = [&](const std::string& name, const char* units, const char* long_name,
                       const auto& value_of) {
    std::vector<double> values(all.size());
    std::ranges::transform(all, values.begin(), value_of);
    writer.write({{"/ensemble/" + name,
                   {"/ensemble/group", "/ensemble/layer"},
                   units,
                   long_name,
                   coordinates},
                  {members.size(), width},
                  std::move(values)});
  };
  put("layer_frequency", "Hz", "frequency", [](const Layer& layer) { return layer.frequency; });
  put("found", "1", "cases in which the cutoff was found",
      [](const Layer& layer) { return layer.x.count; });
  put("x_mean", "m", "mean position of the cutoff",
      [](const Layer& layer) { return layer.x.average(); });
  put("x_spread", "m", "standard deviation of that position",
      [](const Layer& layer) { return layer.x.spread(); });
  put("density_mean", "m-3", "mean density at the cutoff",
      [](const Layer& layer) { return layer.density.average(); });
  put("density_spread", "m-3", "standard deviation of that density",
      [](const Layer& layer) { return layer.density.spread(); });
  for (const Layer& layer : all) findings.profile_spread.add(layer.x.spread());
}

}  // namespace yeecho
