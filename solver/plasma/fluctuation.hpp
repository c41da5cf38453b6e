#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "solver/plasma/chunk_cache.hpp"
#include "solver/plasma/profile.hpp"
#include "solver/plasma/replay_mesh.hpp"

namespace yeecho {

/// Whether a term is dn/n or dn in m^-3.
enum class Scale { relative, absolute };

/// A formula of the place and t: a mode, a packet, a blob.
struct FormulaFluctuation {
  Formula formula;
  Scale scale = Scale::relative;
};

/// Power that is flat up to 1/L, falls as k^-index from there to k_max, and is zero beyond.
struct PowerLaw {
  double index = 0;
  double k_max = 0;
};

/// How a turbulence varies along the flux surfaces.
struct Poloidal {
  double correlation_length = 0;
  /// The flow along each surface, by the x at which that crosses the line of sight. It is held
  /// beyond the table's ends.
  Table velocity;
  double wavenumber = 0;  ///< Its spectrum is moved to plus and minus this.
  double slope = 0;       ///< The tangent of the eddies' tilt: ds/dr along them.
};

/// Gaussian random dn/n or dn with correlation exp(-d²/L²), or with a power-law spectrum.
struct Turbulence {
  Profile rms = 0.0;
  double correlation_length = 0;
  std::uint64_t seed = 0;
  std::optional<double> correlation_time;
  double velocity = 0;
  std::optional<PowerLaw> power_law;
  Scale scale = Scale::relative;                                       ///< Of `rms`.
  std::shared_ptr<ChunkCache> cache = std::make_shared<ChunkCache>();  ///< Copies share it.
  std::optional<Poloidal> poloidal = {};  ///< Without it, it is uniform along the surfaces.
};

/// Another code's output in two dimensions. Threads may share it.
class PlaneFrames {
 public:
  explicit PlaneFrames(ReplayMesh its_mesh) : mesh(std::move(its_mesh)) {}
  virtual ~PlaneFrames() = default;

  /// The values on the mesh's nodes. Throws RunError if they cannot be read, or are not finite.
  [[nodiscard]] virtual std::shared_ptr<const std::vector<float>> frame(
      std::size_t index) const = 0;

  const ReplayMesh mesh;
};

/// Another code's output: values[frame * x.size() + point], with both axes ascending.
struct Frames {
  std::vector<double> time;
  std::vector<double> x;
  std::vector<double> values;
  /// In two dimensions this holds the values, and `x` only spans its mesh.
  std::shared_ptr<const PlaneFrames> plane = {};

  /// The least and the greatest value of one frame.
  [[nodiscard]] std::pair<double, double> range(std::size_t index) const;
  [[nodiscard]] double peak(std::size_t index) const;
};

/// Replays frames smoothly in time. It is 0 outside their x range and holds the last frame.
struct Replay {
  std::shared_ptr<const Frames> frames;
  Scale scale = Scale::relative;
  double start_time = 0;  ///< The frames' time at t = 0.
  double factor = 1;
};

using Fluctuation = std::variant<FormulaFluctuation, Turbulence, Replay>;

}  // namespace yeecho
