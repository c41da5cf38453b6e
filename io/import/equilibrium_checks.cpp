// Holds a map of psi against what else its file states.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/import/equilibrium.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {

void Equilibrium::check_well() const {
  const FluxLine flux = line(axis_z(), axis_r());
  const double on_axis = flux.psi_n.at(axis_r()).value;
  const double beside =
      flux.psi_n.at(axis_r() - file_.r.step).value + flux.psi_n.at(axis_r() + file_.r.step).value;
  if (std::abs(on_axis) <= 0.02 && beside < 2 * on_axis) {
    throw InputError(
        name_, fmt::format("psi is stated to {} from {:g} on the axis to {:g} on the boundary, but "
                           "on the grid it goes the other way; correct the sign of one of them",
                           file_.psi_boundary > file_.psi_axis ? "rise" : "fall", file_.psi_axis,
                           file_.psi_boundary));
  }
  if (std::abs(on_axis) > 0.02 || valley_.size() < 3) {
    throw InputError(name_,
                     fmt::format("psi has no well at the stated magnetic axis, where psi_n is "
                                 "{:.3g}; are numbers missing, or R and Z swapped?",
                                 on_axis));
  }
}

double Equilibrium::axis_offset() const {
  const double step = file_.z.step / 2;
  const auto slope = [&](double z) { return line(z, axis_r()).psi_n_by_z.at(axis_r()).value; };
  const double height =
      2 * step * slope(axis_z()) / (slope(axis_z() + step) - slope(axis_z() - step));
  return std::hypot(line(axis_z(), axis_r()).deepest - axis_r(), height);
}

void Equilibrium::check_axis() {
  const Chord midplane = chord(axis_z());
  const double off = axis_offset();
  if (!(off > 0.02 * (midplane.outer - midplane.inner))) return;
  file_.warnings.push_back(
      {"contradiction", name_,
       fmt::format("the extremum of psi lies {:.3g} m from the stated magnetic axis; check that "
                   "psi is not transposed, and is of the same time",
                   off)});
}

void Equilibrium::check_known_inside() const {
  constexpr double inside = 0.95;
  for (std::size_t j = 0; j < file_.z.count; ++j) {
    const double z = file_.z.first + static_cast<double>(j) * file_.z.step;
    const auto row = is_known_.begin() + static_cast<std::ptrdiff_t>(j * file_.r.count);
    if (z <= valley_.front().z || z >= valley_.back().z ||
        std::all_of(row, row + static_cast<std::ptrdiff_t>(file_.r.count), std::identity()))
      continue;
    const FluxLine flux = chord(z).flux;
    const double inner = flux.reach(inside, Side::inboard);
    const double outer = flux.reach(inside, Side::outboard);
    for (std::size_t i = 0; i < file_.r.count; ++i) {
      const double r = file_.r.first + static_cast<double>(i) * file_.r.step;
      if (is_known_[j * file_.r.count + i] || r <= inner || r >= outer) continue;
      throw InputError(name_, fmt::format("psi is not a number at R = {:.4g} m and Z = {:.4g} m, "
                                          "inside the plasma; take another time slice",
                                          r, z));
    }
  }
}

void Equilibrium::check_boundary() {
  // Some codes trace the boundary at 0.99, and the points next to an X-point are rough.
  constexpr double doubtful = 0.012;
  constexpr double wrong = 0.1;
  std::vector<double> levels = file_.psi_at(file_.usable_boundary());
  if (levels.empty()) return;
  for (double& level : levels)
    level = (level - file_.psi_axis) / (file_.psi_boundary - file_.psi_axis);
  std::ranges::sort(levels);
  const double low = levels[levels.size() / 4];
  const double high = levels[3 * levels.size() / 4];
  const double miss = std::max(1 - low, high - 1);
  if (miss <= doubtful) return;
  const std::string found = fmt::format(
      "psi_n should be 1 on the file's own boundary points, but is mostly {:.3f} to {:.3f} there",
      low, high);
  if (miss > wrong)
    throw InputError(name_, found +
                                "; is psi transposed, or from another time? Write the file again, "
                                "or take another time slice");
  file_.warnings.push_back({"contradiction", name_,
                            found + "; the separatrix is taken from psi, so check where it lies"});
}

// The toroidal flux inside a surface is the integral of q over the poloidal flux.
std::array<double, 3> Equilibrium::misfits() const {
  const auto in_either_unit = [](double ratio) {
    return std::abs(std::remainder(std::log(std::abs(ratio)), std::log(2 * pi)));
  };
  double toroidal_misfit = NAN;
  if (file_.q.size() == file_.surfaces.size()) {
    constexpr double outermost = 0.9;  // q may diverge at the separatrix.
    constexpr int pieces = 45;
    const std::vector<double>& psi_n = file_.surfaces;
    double integral = 0;
    for (int piece = 0; piece < pieces; ++piece) {
      const double level = (piece + 0.5) * outermost / pieces;
      const std::size_t k =
          std::lower_bound(psi_n.begin() + 1, psi_n.end() - 1, level) - psi_n.begin();
      const double along = (level - psi_n[k - 1]) / (psi_n[k] - psi_n[k - 1]);
      integral += std::lerp(file_.q[k - 1], file_.q[k], along) * outermost / pieces;
    }
    toroidal_misfit = in_either_unit(toroidal_flux({outermost}).front() / (integral * flux_range_));
  }
  const FluxLine midplane = line(axis_z(), axis_r());
  const double width = midplane.reach(1, Side::outboard) - midplane.reach(1, Side::inboard);
  return {axis_offset() / width, in_either_unit(enclosed_current() / file_.current),
          toroidal_misfit};
}

// On a square grid round the axis, a transposed psi still looks like a plasma. Real files miss
// their own statements by some percent, so the two ways to read the map are compared.
void Equilibrium::check_not_transposed() const {
  constexpr double fits = 0.02;
  constexpr std::array statements{"magnetic axis", "plasma current", "q"};
  const std::size_t count = file_.r.count;
  if (count != file_.z.count || !file_.usable_boundary().empty()) return;
  EquilibriumData turned = file_;
  for (std::size_t k = 0; k < turned.psi.size(); ++k)
    turned.psi[k] = file_.psi[k % count * count + k / count];
  std::array<double, 3> theirs{};
  try {
    theirs = Equilibrium(std::move(turned), name_, Unchecked{}).misfits();
  } catch (const InputError&) {
    return;
  }
  const std::array<double, 3> ours = misfits();
  const char* mended = nullptr;
  for (std::size_t k = 0; k < ours.size(); ++k) {
    if (ours[k] < fits && theirs[k] > fits) return;
    if (ours[k] > fits && theirs[k] < std::min(fits, ours[k] / 3)) mended = statements[k];
  }
  if (mended == nullptr) return;
  throw InputError(name_, fmt::format("psi fits the stated {} only if it is transposed; write it "
                                      "again with R and Z exchanged, or add the boundary's points",
                                      mended));
}

// F is not compared with the header's vacuum field, since real files differ in size and sign.
void Equilibrium::check_toroidal_field() {
  const auto [least, most] = std::ranges::minmax(file_.f);
  if (least > 0 || most < 0) return;
  file_.warnings.push_back(
      {"no_toroidal_field", name_,
       fmt::format("F = R B_phi runs from {:g} to {:g} T m, so the toroidal field vanishes in the "
                   "plasma; unless the machine has none, fill in F",
                   least, most)});
}

// Writers differ on whether psi is the whole flux or the flux per radian. Ampère's law tells which.
void Equilibrium::settle_unit() {
  if (file_.is_whole_flux) flux_range_ /= 2 * pi;
  const double ratio = enclosed_current() / std::abs(file_.current);
  const auto is_near = [&](double expected) { return std::abs(ratio / expected - 1) < 0.25; };
  if (const double other = file_.is_whole_flux ? 1 / (2 * pi) : 2 * pi; is_near(other)) {
    flux_range_ /= other;
    file_.warnings.push_back(
        {"psi_unit", name_,
         fmt::format("psi is taken in {}, since only that gives the stated plasma current",
                     file_.is_whole_flux ? "Wb/rad, not Wb" : "Wb, not Wb/rad")});
  } else if (!is_near(1)) {
    file_.warnings.push_back(
        {"psi_unit", name_,
         fmt::format("psi encloses {:.3g} times the stated current of {:g} A, so "
                     "the poloidal field may be wrong",
                     ratio, file_.current)});
  }
}

}  // namespace yeecho::importing
