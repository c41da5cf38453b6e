#include "io/import/plane.hpp"

#include "io/import/line.hpp"
#include "io/import/tabulate.hpp"

namespace yeecho::importing {
namespace {

/// Outside the plasma, psi_n rises at least with this fraction of its slope at the separatrix. A
/// file's own psi falls again beyond an X-point and near the coils, where there is no plasma.
constexpr double least_rise = 0.1;
/// The profiles go on for this many decay lengths, to 2e-9 of their last row.
constexpr double decay_lengths = 20;
/// The rows of the maps lie this fraction of the plasma's width apart at the height of the axis,
/// where monotone cubics are least accurate. Each metre from there adds the second number.
constexpr double closest_rows = 1.0 / 300;
constexpr double row_spreading = 0.04;
constexpr std::size_t flux_columns = 65;
constexpr std::size_t field_columns = 25;

/// The heights of the maps' rows, from the antenna's. One is 0, and all cross the plasma.
std::vector<double> row_heights(const Equilibrium& equilibrium, double antenna_z, double width) {
  const auto [bottom, top] = equilibrium.z_range();
  std::vector<double> heights{0};
  for (const double side : {-1.0, 1.0}) {
    for (double y = 0;;) {
      const double step =
          closest_rows * width + row_spreading * std::abs(antenna_z + y - equilibrium.axis_z());
      y = rounded(y + side * step, 1e6);
      if (!(antenna_z + y > bottom && antenna_z + y < top)) break;
      heights.push_back(y);
    }
  }
  std::ranges::sort(heights);
  return heights;
}

class PlaneMaker {
 public:
  PlaneMaker(const Profiles& profiles, const Equilibrium& equilibrium, const Cut& cut)
      : antenna_(cut.antenna.value()),
        line_{profiles.coordinate, antenna_.side, equilibrium.chord(antenna_.z), antenna_.r},
        width_(line_.chord->outer - line_.chord->inner),
        rise_(least_rise * std::abs(line_.chord->flux.psi_n.at(line_.separatrix_r()).slope)),
        y_(row_heights(equilibrium, antenna_.z, width_)),
        end_(cut.length) {
    for (const double y : y_) {
      const Chord& chord = chords_.emplace_back(equilibrium.chord(antenna_.z + y));
      for (const double r : {chord.inner, chord.outer})
        end_ = std::max(end_, rounded(line_.x_at(r * (r == chord.inner ? 0.95 : 1.02)), 1e3));
    }
  }

  [[nodiscard]] Map flux_map() const {
    const std::vector<double> x =
        tabulate([&](double at) { return flux_along(*line_.chord, {at}).front(); }, end_,
                 columns(flux_columns), {1e-5, 1})
            .x();
    std::vector<std::vector<double>> rows(x.size());
    for (const Chord& chord : chords_) {
      for (std::size_t i = 0; const double value : flux_along(chord, x)) rows[i++].push_back(value);
    }
    // Above and below the plasma it goes on rising, until there is no density left.
    std::vector<double> y = y_;
    for (const double distance : {width_ / 20, width_ / 10, width_ / 5}) {
      y.insert(y.begin(), rounded(y.front() - distance, 1e6));
      y.push_back(rounded(y.back() + distance, 1e6));
      for (std::vector<double>& row : rows) {
        row.insert(row.begin(), row.front() + distance * rise_ / least_rise);
        row.push_back(row.back() + distance * rise_ / least_rise);
      }
    }
    return {"--equilibrium", x, y, rows};
  }

  /// `on_line` gives the places that the line of sight needs.
  [[nodiscard]] Map field_map(double Field::* part, double sign, const Table& on_line) const {
    const auto value = [&](const Chord& chord, double x) {
      return sign * (chord.field(line_.r_at(x)).*part);
    };
    std::vector<double> x = on_line.x();
    std::ranges::copy_if(columns(field_columns), std::back_inserter(x), [&](double place) {
      const auto is_near = [&](double own) {
        return std::abs(own - place) < end_ / field_columns / 3;
      };
      return std::ranges::none_of(on_line.x(), is_near);
    });
    std::ranges::sort(x);
    // The field is smooth, so every third row will do.
    const auto middle = static_cast<std::size_t>(std::ranges::find(y_, 0) - y_.begin());
    std::vector<double> y;
    std::vector<std::vector<double>> rows(x.size());
    for (std::size_t j = 0; j < y_.size(); ++j) {
      if (j % 3 != middle % 3 && j > 0 && j + 1 < y_.size()) continue;
      y.push_back(y_[j]);
      for (std::size_t i = 0; i < x.size(); ++i) rows[i].push_back(value(chords_[j], x[i]));
    }
    return {"--equilibrium", x, y, rows};
  }

  /// Outside its outermost row, a curve falls as it does on the line of sight.
  [[nodiscard]] Table against_flux(const Curve& curve, double decay) const {
    const double edge = line_.span_of(curve).first;
    const std::vector<double> x = evenly_spaced(line_.x_at(line_.chord->flux.deepest),
                                                std::min(edge - decay_lengths * decay, 0.0), 8193);
    const std::vector<double> psi_n = flux_along(*line_.chord, x);
    std::vector<double> roots(x.size());
    // Next to its lowest value, psi_n is a parabola.
    for (std::size_t i = 0; i < x.size(); ++i)
      roots[i] = std::max(std::sqrt(std::max(psi_n[i] - psi_n[0], 0.0)),
                          i == 0 ? 0 : roots[i - 1] + 1e-12);
    const Table place("--equilibrium", roots, x);
    const Table table("--profiles", curve.position, curve.values);
    const auto value_at = [&](double flux) {
      const double at = place.at(std::sqrt(std::max(flux - psi_n[0], 0.0)));
      if (at < edge) return std::exp((at - edge) / decay) * table.at(line_.position_at(edge));
      if (!is_flux(line_.coordinate)) return table.at(line_.position_at(at));
      return table.at(line_.coordinate == Coordinate::psi_n ? flux : std::sqrt(flux));
    };
    const auto [least, most] = std::ranges::minmax(curve.values);
    std::vector<double> kept =
        flux_along(*line_.chord, evenly_spaced(edge, edge - decay_lengths * decay, 41));
    kept.push_back(1);
    return tabulate(value_at, rounded(psi_n.back(), 1e6), kept,
                    {5e-5, 0.02 * std::max(most, -least)});
  }

 private:
  [[nodiscard]] std::vector<double> columns(std::size_t count) const {
    std::vector<double> x = evenly_spaced(0, end_, count);
    for (double& place : x) place = rounded(place, 1e6);
    return x;
  }

  /// Outside the plasma, it is the highest of psi_n and of the straight lines that rise from its
  /// values further in.
  [[nodiscard]] std::vector<double> flux_along(const Chord& chord,
                                               const std::vector<double>& x) const {
    std::vector<double> values;
    for (const double place : x) {
      const double r = line_.r_at(place);
      const double separatrix = std::clamp(r, chord.inner, chord.outer);
      const double step = chord.flux.r.step;
      double value = std::max(chord.psi_n(r), 0.0);
      for (int k = 0; k * step < std::abs(r - separatrix); ++k) {
        const double inside = separatrix + std::copysign(k * step, r - separatrix);
        value = std::max(value, chord.psi_n(inside) + rise_ * std::abs(r - inside));
      }
      values.push_back(value);
    }
    return values;
  }

  Antenna antenna_;
  Line line_;
  double width_;  ///< Of the plasma, on the line of sight.
  double rise_;   ///< The least slope of psi_n outside it.
  std::vector<double> y_;
  std::vector<Chord> chords_;  ///< At each y.
  double end_;                 ///< The maps run from the antenna to this x, behind the plasma.
};

}  // namespace

Plasma plane_through(const Profiles& profiles, const Equilibrium& equilibrium, const Cut& cut,
                     double sol_decay) {
  const PlaneMaker maker(profiles, equilibrium, cut);
  Plasma plasma;
  plasma.depth = cut.length;
  plasma.psi_n = maker.flux_map();
  const FluxFunction psi_n = [map = std::get<Map>(*plasma.psi_n)](auto x, auto y) {
    return map.sample(x, y);
  };
  plasma.density = FluxTable{maker.against_flux(profiles.density, sol_decay), psi_n};
  if (!profiles.temperature.values.empty())
    plasma.temperature = FluxTable{maker.against_flux(profiles.temperature, sol_decay), psi_n};
  const double sign = outwards(cut.antenna.value().side);
  const auto& [x, y, z] = cut.plasma.magnetic_field;
  plasma.magnetic_field = {maker.field_map(&Field::r, -sign, std::get<Table>(x)),
                           maker.field_map(&Field::z, 1, std::get<Table>(y)),
                           maker.field_map(&Field::phi, sign, std::get<Table>(z))};
  return plasma;
}

}  // namespace yeecho::importing
