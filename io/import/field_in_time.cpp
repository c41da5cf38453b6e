#include "io/import/field_in_time.hpp"

#include <fmt/format.h>

#include "io/import/imas.hpp"
#include "io/import/line.hpp"

namespace yeecho::importing {
namespace {

/// The times are asked for nearly in order, so few slices are needed at once.
constexpr std::size_t most_kept_slices = 64;

ImasPath equilibrium_slices() { return {"equilibrium", "time_slice"}; }

}  // namespace

FieldInTime::FieldInTime(std::string path, const Antenna& antenna, std::vector<double> x)
    : path_(std::move(path)),
      antenna_(antenna),
      x_(std::move(x)),
      entry_(open_imas(path_)),
      times_(ImasSlice(*entry_, path_, equilibrium_slices(), 0).times()) {
  if (times_.size() == 1 && std::isnan(times_.front())) times_ = {0};
  std::ranges::sort(times_);
}

const FieldInTime::Slice& FieldInTime::slice_at(double time) {
  if (const auto kept = slices_.find(time); kept != slices_.end()) return kept->second;
  const ImasSlice stored(*entry_, path_, equilibrium_slices(), time);
  const Equilibrium equilibrium(stored.equilibrium(), stored.place());
  const Line line{Coordinate::psi_n, antenna_.side, equilibrium.chord(antenna_.z), antenna_.r};
  Slice slice{{}, stored.warnings() + equilibrium.warnings()};
  for (const double x : x_) {
    for (std::size_t axis = 0; const double part : line.field_at(x))
      slice.on_line.field.at(axis++).push_back(part);
    slice.on_line.psi_n.push_back(line.chord->psi_n(line.r_at(x)));
  }
  if (slices_.size() >= most_kept_slices) slices_.erase(slices_.begin());
  return slices_[time] = std::move(slice);
}

FieldOnLine FieldInTime::at(std::optional<double> time, Warnings& warnings) {
  if (!time && times_.size() > 1)
    throw InputError("--imas",
                     fmt::format("has {} time slices, and the chirps have no times to choose by; "
                                 "give them /signal/start_time, or a column such as \"time [s]\"",
                                 times_.size()));
  const double inside = std::clamp(time.value_or(0), times_.front(), times_.back());
  if (time && times_.size() > 1 && std::abs(inside - *time) > 1e-6 * std::abs(inside))
    warnings.push_back(
        {"other_time", "--imas",
         fmt::format("its equilibrium runs from {:g} to {:g} s, so the nearest slice is taken; if "
                     "that is far off, check the unit of the chirps' times",
                     times_.front(), times_.back())});
  const auto later = std::ranges::lower_bound(times_, inside);
  Slice found = slice_at(*later);
  warnings = warnings + found.warnings;
  if (*later == inside) return std::move(found.on_line);
  const FieldOnLine& earlier = slice_at(later[-1]).on_line;
  const auto mix = [&](std::vector<double>& values, const std::vector<double>& others) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = std::lerp(values[i], others[i], (*later - inside) / (*later - later[-1]));
  };
  for (std::size_t axis = 0; axis < 3; ++axis)
    mix(found.on_line.field.at(axis), earlier.field.at(axis));
  mix(found.on_line.psi_n, earlier.psi_n);
  return std::move(found.on_line);
}

}  // namespace yeecho::importing
