#include "solver/signal/digitiser.hpp"

#include <numbers>

#include "solver/core/white_noise.hpp"

namespace yeecho {

std::vector<Complex> digitise(const Reception& reception, std::size_t index,
                              const Instrument& instrument) {
  const Channel& channel = reception.channels[index];
  std::vector<Complex> record(channel.co.size());
  for (std::size_t k = 0; k < record.size(); ++k) {
    const double frequency = channel.frequency[k];
    record[k] =
        conj(instrument.line(frequency) * (channel.co[k] + instrument.fixed_echo(frequency)));
  }
  if (instrument.snr_db) {
    const double rms =
        std::pow(10, -*instrument.snr_db / 20) / std::numbers::sqrt2;  // Of I, and of Q.
    const std::vector<double> noise =
        white_noise(NoiseOf::digitiser, instrument.seed, static_cast<std::int64_t>(index), 0,
                    (record.size() / 2 + 1) * 4);
    for (std::size_t k = 0; k < record.size(); ++k)
      record[k] += rms * Complex(noise[2 * k], noise[2 * k + 1]);
  }
  if (!instrument.has_q) {
    for (Complex& value : record) value = value.real();
  }
  return record;
}

}  // namespace yeecho
