#pragma once

#include "solver/core/hardware.hpp"
#include "solver/fdtd2d/scheme/frame.hpp"

namespace yeecho::fdtd2d {

/// Every backend's passes fit into this many steps, so a round is a multiple of it.
inline constexpr int round_unit = 24;

/// One frame with its fields, in the memory of a backend.
class Fields {
 public:
  explicit Fields(Frame of) : frame(std::move(of)) {}
  virtual ~Fields() = default;

  /// As [row][column], at the end of the last round: Ez, or else Ex and Ey.
  [[nodiscard]] virtual std::vector<std::vector<double>> electric() const = 0;

  const Frame frame;
  std::int64_t rounds = 0;  ///< Those that it has been stepped.
};

/// Steps frames of one mode with rounds of one length. One thread uses it, and it must outlive its
/// fields. A frame's result does not depend on the others, nor on the threads.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// The fields start at zero.
  [[nodiscard]] virtual std::unique_ptr<Fields> load(const Frame& frame, const Medium& medium) = 0;

  /// Returns the complex field of each one's listening row, as [round][column]. Throws RunError if
  /// that is not finite, or is all zero.
  std::vector<std::vector<Complex>> advance(std::span<Fields* const> batch, int rounds);

 private:
  virtual std::vector<std::vector<Complex>> step(std::span<Fields* const> batch, int rounds) = 0;
};

/// How the work is spread while a stepper runs.
struct Sharing {
  int threads = 1;   ///< The host's, for this stepper.
  int steppers = 1;  ///< All that run at once.
};

/// A way to step frames. Threads may share it, each with its own stepper.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string device() const = 0;
  [[nodiscard]] virtual bool is_accelerator() const { return false; }
  /// The bytes that the device has for frames, if it has its own memory.
  [[nodiscard]] virtual double memory() const { return HUGE_VAL; }
  /// How many cells one of this many steppers should advance together.
  [[nodiscard]] virtual double cells_at_once(int /*steppers*/) const { return 0; }
  [[nodiscard]] virtual std::unique_ptr<Stepper> stepper(Precision precision,
                                                         Sharing sharing) const = 0;
};

/// The most that a cell takes on a device, in double precision.
inline constexpr double device_bytes_per_cell = sizeof(double) * (2 * x_fields + x_media);

std::unique_ptr<Backend> make_cpu_backend(VectorPath path = widest_vector_path());
/// Throws RunError if that GPU cannot be used.
std::unique_ptr<Backend> make_cuda_backend(int device);
/// Plain loops in double precision. They share no update with the others, as a second opinion.
std::unique_ptr<Backend> make_reference_backend();

/// Throws RunError unless it steps small frames as the CPU does.
void self_test(const Backend& backend);

/// Throws RunError if the hardware that was asked for cannot be used.
Choice<Backend> choose_backend(const BackendRequest& request);

}  // namespace yeecho::fdtd2d
