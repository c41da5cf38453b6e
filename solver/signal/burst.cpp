#include "solver/signal/burst.hpp"

namespace yeecho {

void label_burst(Reception& reception, const Experiment& experiment, std::size_t samples) {
  std::vector<double> starts = experiment.waveform().start_times();
  if (starts.size() == 1) return;
  if (!changes(experiment.plasma) && reception.time.size() == samples)
    reception.channels.resize(starts.size(), Channel(reception.channels.front()));
  starts.resize(reception.channels.size());
  reception.start_times = std::move(starts);
}

}  // namespace yeecho
