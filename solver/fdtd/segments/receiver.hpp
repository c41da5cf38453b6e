#pragma once
// From the mixer's bins, which scheme/bins.hpp describes, to the samples of the I/Q receiver.

#include "solver/fdtd/backends/segment_stepper.hpp"
#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/iq_receiver.hpp"

namespace yeecho::fdtd {

/// The format of blocks that are one bin long. The bin is the longest that the receiver allows.
BlockFormat one_bin_format(const Plan& plan);

/// Filters the bins of the block that starts at a step into `samples`.
void filter_bins(const Plan& plan, const BlockFormat& format, std::int64_t first_step,
                 std::span<const Complex> mixed, IqSamples& samples);

/// Adds those of the samples that lie in the record to the channels of one chirp or comb.
void add_samples(const IqSamples& samples, const BlockFormat& format, std::span<Channel> channels);

/// The samples of a record that no step after the first `steps` can change.
std::size_t complete_samples(const Plan& plan, std::int64_t steps);

/// The largest power of two that is not above `value`, or else 1.
int power_of_two_below(double value);

}  // namespace yeecho::fdtd
