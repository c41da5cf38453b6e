#pragma once

#include <map>

#include "solver/fdtd/backends/block_queue.hpp"
#include "solver/fdtd/backends/cuda/port_runner.cuh"

namespace yeecho::fdtd::cuda {

/// One grid's step block, in the queue that all batches on a device share.
template <class Real>
struct SharedBlock {
  struct Key {
    UpdateKind kind;
    std::int64_t steps_done;  ///< As the kernels count them.
    std::size_t steps;

    bool operator==(const Key&) const = default;
  };

  Key key;
  double load;
  DeviceGrid<Real>* grid;
  PortSignals port;
};

/// A lone problem has the device to itself, and keeps it busy with two blocks under way. The
/// problems of a batch go through the queue.
template <class Real>
class CudaStepper : public Stepper {
  using Block = SharedBlock<Real>;

 public:
  CudaStepper(std::span<const Problem* const> problems, const Device& device,
              std::optional<TileShape> shape, BlockQueue<Block>& queue)
      : device_(device), shape_(shape), queue_(queue), is_lone_(problems.size() == 1) {
    std::vector<ProblemSize> sizes;
    grids_.reserve(problems.size());
    for (const Problem* problem : problems) {
      const UpdateKind kind(sizes.emplace_back(problem->size()));
      grids_.emplace_back(*problem, runner_for(kind).kernels(), stream_);
      filter_intervals_.push_back(problem->filter_interval);
    }
    if (is_lone_) {
      runners_.begin()->second.arrange({&grids_.front()});
      return;
    }
    loads_ = loads_on<Real>(device, sizes, shape);
    stream_.wait();  // Another thread may launch these grids, in its own stream.
  }

  void advance(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    start(steps_done, ports);
    finish();
  }

  void start(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    device_.select();
    if (!is_lone_) return step_in_queue(steps_done, ports);
    grids_.front().set_filter_interval(filter_intervals_.front());
    runners_.begin()->second.start(steps_done, {&grids_.front()}, {ports.front()});
  }

  void finish() override {
    if (!is_lone_) return;
    runners_.begin()->second.wait();
    runners_.begin()->second.finish();
  }

  State state(std::size_t problem) override { return grid(problem).state(); }
  void set_state(std::size_t problem, const State& state) override {
    grid(problem).set_state(state);
  }
  void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) override {
    grid(problem).set_wp_dt_squared(wp_dt_squared);
  }
  void set_filter_interval(std::size_t problem, std::int64_t interval) override {
    filter_intervals_.at(problem) = interval;
  }

 private:
  DeviceGrid<Real>& grid(std::size_t problem) {
    device_.select();
    return grids_.at(problem);
  }

  /// A batch belongs to a sweep, whose other threads have work for the core.
  PortRunner<Real>& runner_for(UpdateKind kind) {
    return runners_
        .try_emplace(kind, kind, device_, stream_, shape_,
                     is_lone_ ? Waiting::spin : Waiting::sleep)
        .first->second;
  }

  /// Batches have taken different numbers of steps. They still pause for the filter together if the
  /// kernels count from the start of the last shared block.
  void step_in_queue(std::int64_t steps_done, std::span<const PortSignals> ports) {
    const std::size_t steps = ports.front().ez.size();
    const std::int64_t end = steps_done + static_cast<std::int64_t>(steps);
    const bool is_within = (end - 1) / shared_step_block == steps_done / shared_step_block;
    std::vector<Block> blocks;
    blocks.reserve(ports.size());
    for (const PortSignals& port : ports) {
      DeviceGrid<Real>& own = grids_.at(port.problem);
      const std::int64_t interval = filter_intervals_[port.problem];
      own.set_filter_interval(is_within ? interval_within(shared_step_block, interval, end)
                                        : interval);
      blocks.push_back({{UpdateKind(own.problem().size()),
                         is_within ? steps_done % shared_step_block : steps_done, steps},
                        loads_[port.problem],
                        &own,
                        port});
    }
    queue_.step(ticket_, blocks, std::bind_front(&CudaStepper::launch_together, this));
  }

  void launch_together(std::vector<const Block*> blocks, const std::function<void()>& stepped) {
    // The tiles are kept if the sizes come in the same order as before.
    std::ranges::sort(blocks, {},
                      [](const Block* block) { return block->grid->problem().nodes(); });
    std::vector<DeviceGrid<Real>*> grids(blocks.size());
    std::ranges::transform(blocks, grids.begin(), &Block::grid);
    std::vector<PortSignals> ports(blocks.size());
    std::ranges::transform(blocks, ports.begin(), &Block::port);
    try {
      PortRunner<Real>& runner = runner_for(blocks.front()->key.kind);
      runner.start(blocks.front()->key.steps_done, grids, ports);
      runner.wait();
      stepped();
      runner.finish();
    } catch (...) {
      stream_.drain();
      throw;
    }
  }

  const Device& device_;
  std::optional<TileShape> shape_;
  BlockQueue<Block>& queue_;
  std::uint64_t ticket_ = queue_.next_ticket();
  bool is_lone_;
  Stream stream_{device_};
  std::map<UpdateKind, PortRunner<Real>> runners_;
  std::vector<DeviceGrid<Real>> grids_;
  std::vector<std::int64_t> filter_intervals_;
  std::vector<double> loads_;
};

}  // namespace yeecho::fdtd::cuda
