#include "solver/fdtd/backends/backend.hpp"

#include <fmt/format.h>

#include <cmath>

#include "solver/fdtd/backends/host_segments.hpp"

namespace yeecho::fdtd {

std::optional<RunError> check_port(double size, bool source_has_fired, double time) {
  const bool finite = std::isfinite(size);
  if (finite && (size > 0 || !source_has_fired)) return std::nullopt;
  return RunError(
      fmt::format("the field at the antenna is {} by t = {:.4g} s; try another --backend",
                  finite ? "still zero after the source has fired," : "not finite", time));
}

std::unique_ptr<SegmentStepper> Backend::load_segments(std::size_t /*count*/) const {
  return make_host_segments([this](auto problems) { return load(problems); }, 1);
}

}  // namespace yeecho::fdtd
