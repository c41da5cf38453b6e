#pragma once

namespace yeecho {

/// The smallest set of field equations that is exact for an experiment, in the antenna's frame.
enum class Equations {
  o_mode,  ///< Ez alone: the static field is along z, or there is none.
  x_mode,  ///< Ex and Ez: the static field is along y.
  full     ///< All three components, for any static field.
};

}  // namespace yeecho
