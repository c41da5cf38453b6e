#pragma once

#include <optional>

#include "solver/plasma/smooth_axis.hpp"

namespace yeecho {

/// Where the nodes of a replayed plane lie. They are counted as [row][column].
class ReplayMesh {
 public:
  /// Outside the mesh, its last values fade to 0 over this distance. A sharp edge would scatter.
  static constexpr double fade_length = 0.005;

  /// A point among the nodes.
  struct Place {
    SmoothAxis::Stencil rows;
    SmoothAxis::Stencil columns;  ///< On a closed mesh, they go on from the first after the last.
    double outside = 0;           ///< Its distance from the mesh.
  };

  /// A rectangle, with a row for each x and a column for each y. Both ascend.
  ReplayMesh(std::vector<double> x, const std::vector<double>& y, std::optional<double> period);
  /// A curved mesh, from the place of each node. If it is closed, its columns go round a ring.
  ReplayMesh(std::vector<double> x, std::vector<double> y, std::size_t columns, bool is_closed);

  [[nodiscard]] std::size_t rows() const { return row_axis_.positions().size(); }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// Nothing for a point that lies beyond the fade.
  [[nodiscard]] std::optional<Place> locate(double x, double y) const;
  [[nodiscard]] bool covers(double x, double y) const;

  /// The least and the greatest x and y of the nodes.
  std::array<double, 2> x_range{};
  std::array<double, 2> y_range{};

 private:
  using Pair = std::array<double, 2>;

  [[nodiscard]] SmoothAxis::Stencil column_stencil(double position) const;
  /// Of a curved mesh, at a row and a column that need not be whole.
  [[nodiscard]] Pair position_at(double row, double column) const;
  [[nodiscard]] std::optional<Place> locate_curved(double x, double y) const;
  void fill_buckets();

  std::size_t columns_;
  std::optional<double> period_;
  /// These two are x and y for a rectangle, and otherwise count the nodes.
  SmoothAxis row_axis_;
  SmoothAxis column_axis_;
  /// The rest is for a curved mesh. Its bounding box is cut into buckets, each with a node near it.
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<std::optional<std::size_t>> buckets_;
};

}  // namespace yeecho
