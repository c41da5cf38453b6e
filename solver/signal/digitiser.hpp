#pragma once

#include "solver/experiment/instrument.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// I + iQ, as an instrument records channel `index` of the ideal receiver. With a mixer's sign,
/// I - iQ goes as exp(+2 pi i f delay). A single detector leaves Q at zero.
std::vector<Complex> digitise(const Reception& reception, std::size_t index,
                              const Instrument& instrument);

}  // namespace yeecho
