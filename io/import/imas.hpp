#pragma once
// The equilibrium and the profiles of one time in an IMAS entry, in Data Dictionary 3 or 4.

#include <optional>

#include "io/import/equilibrium_data.hpp"
#include "io/import/imas_entry.hpp"
#include "io/import/profiles.hpp"

namespace yeecho::importing {

/// One time slice of an IDS. Everything here throws InputError, naming the path and the time.
class ImasSlice {
 public:
  /// Takes the slice of `array` that is nearest to `wanted`, which only a lone slice can do
  /// without. The entry must outlive it, and `name` is the entry's.
  ImasSlice(ImasEntry& entry, std::string name, const ImasPath& array,
            std::optional<double> wanted);

  /// NaN if the IDS states none.
  [[nodiscard]] double time() const { return time_; }
  /// Those of all slices of the IDS.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  /// The entry and the time, to start a message with.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] const Warnings& warnings() const { return warnings_; }

  /// Of equilibrium/time_slice, with the limiter of the entry's wall.
  [[nodiscard]] EquilibriumData equilibrium() const;
  /// Of core_profiles/profiles_1d.
  [[nodiscard]] Profiles profiles() const;

 private:
  [[nodiscard]] InputError error(const ImasPath& node, const std::string& problem) const;
  /// Without its padding. It is empty if the node is.
  [[nodiscard]] std::vector<double> list(const ImasPath& node) const;
  /// A list with no empty value, which is as long as the one `along` if that is given.
  [[nodiscard]] std::vector<double> required(const ImasPath& node,
                                             const std::optional<ImasPath>& along = {}) const;
  /// The value of the first of these nodes of the slice that has one.
  [[nodiscard]] std::optional<double> first_stated(std::initializer_list<const char*> names) const;
  [[nodiscard]] ImasPath total_map() const;
  [[nodiscard]] Axis even_axis(const ImasPath& node) const;
  [[nodiscard]] Outline outline(const ImasPath& node) const;
  /// Throws if the quantity is marked invalid, and warns if it is marked doubtful.
  void check_validity(const std::string& quantity, Warnings& warnings) const;
  void read_map(EquilibriumData& data) const;
  void read_surfaces(EquilibriumData& data) const;

  ImasEntry& entry_;
  std::string name_;
  ImasPath slice_;
  double time_ = NAN;
  std::vector<double> times_;
  Warnings warnings_;
};

}  // namespace yeecho::importing
