#pragma once
// The source and the mixer of time segments, on the device.

#include "solver/fdtd/backends/segment_stepper.hpp"
#include "solver/gpu/launch.cuh"

namespace yeecho::fdtd::cuda {

/// One segment's side of a step block.
struct SegmentView {
  Clock clock;
  std::int64_t first_step;
  SourceWindow window;
  gpu::DeviceSpan<const Tone> tones;
  scheme::FrameSteps frame_steps;
  gpu::DeviceSpan<const float> frames;
  gpu::DeviceSpan<double> wp_dt_squared;
};

struct AntennaArguments {
  gpu::DeviceSpan<const SegmentView> segments;
  gpu::DeviceSpan<double> launched;        ///< [segment][step]: after each step.
  gpu::DeviceSpan<double> launched_mean;   ///< [segment][step]: over each step.
  gpu::DeviceSpan<const double> recorded;  ///< [segment][polarization][step]
  /// [segment][bin][point][signal][re, im], as in a SegmentBlock; then the sizes, as
  /// [segment][bin].
  gpu::DeviceSpan<double> sums;
  int tones;
  int polarizations;
  int steps;
  int bin_steps;
};

/// Fills in `launched` and `launched_mean`.
void launch_source(const AntennaArguments& arguments, const gpu::Stream& stream);

/// Fills in `sums`.
void launch_mixer(const AntennaArguments& arguments, const gpu::Stream& stream);

}  // namespace yeecho::fdtd::cuda
