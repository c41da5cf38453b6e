#include "io/import/plane_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>

#include "solver/core/errors.hpp"

namespace yeecho::importing {
namespace {

/// The frames that are kept have about this many values, and one read this many at most.
constexpr std::size_t kept_values = 64'000'000;
constexpr std::size_t read_values = 16'000'000;
/// A moment needs six frames, and the threads are at different ones.
constexpr std::size_t fewest_kept_frames = 8;
constexpr std::size_t most_kept_frames = 1024;
/// A period needs this many columns.
constexpr std::size_t fewest_closed_columns = 4;

/// An equal part of the frames that are stored together.
std::size_t frames_in_block(const FrameReader& reader) {
  const std::size_t room =
      std::clamp<std::size_t>(read_values / reader.frame_size(), 1, most_kept_frames / 4);
  const std::size_t together = reader.frames_stored_together();
  const std::size_t parts = (together + room - 1) / room;
  return (together + parts - 1) / parts;
}

class StreamedFrames : public PlaneFrames {
 public:
  StreamedFrames(ReplayMesh its_mesh, std::unique_ptr<const FrameReader> reader)
      : PlaneFrames(std::move(its_mesh)),
        reader_(std::move(reader)),
        block_(frames_in_block(*reader_)) {}

  [[nodiscard]] std::shared_ptr<const std::vector<float>> frame(std::size_t index) const override {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::find(kept_, index, &Kept::index) == kept_.end()) load(index - index % block_);
    kept_.splice(kept_.begin(), kept_, std::ranges::find(kept_, index, &Kept::index));
    kept_.resize(std::min(kept_.size(), std::clamp(kept_values / reader_->frame_size(),
                                                   fewest_kept_frames, most_kept_frames)));
    return kept_.front().values;
  }

 private:
  struct Kept {
    std::size_t index = 0;
    std::shared_ptr<const std::vector<float>> values;
  };

  void load(std::size_t first) const {
    const std::size_t count = std::min(block_, reader_->found.axes[0].length - first);
    std::vector<double> values;
    try {
      values = reader_->read(first, count);
    } catch (const InputError& error) {
      throw RunError(error.place(), error.problem());
    }
    for (std::size_t k = 0; k < count; ++k) {
      const auto one = std::span(values).subspan(k * reader_->frame_size(), reader_->frame_size());
      kept_.push_front(
          {first + k, std::make_shared<const std::vector<float>>(one.begin(), one.end())});
    }
  }

  std::unique_ptr<const FrameReader> reader_;
  std::size_t block_;  ///< The frames that are read together.
  mutable std::mutex mutex_;
  mutable std::list<Kept> kept_;  ///< The one that was used last comes first.
};

/// Whether the values of the last column are those of the first, in a frame that is not flat.
bool repeats_first_column(const FrameReader& reader) {
  const std::vector<double> frame = reader.read(reader.found.axes[0].length / 2, 1);
  const std::size_t columns = reader.found.axes[2].length;
  double gap = 0;
  double step = 0;
  for (std::size_t first = 0; first < frame.size(); first += columns) {
    gap += std::abs(frame[first + columns - 1] - frame[first]);
    step += std::abs(frame[first + 1] - frame[first]) +
            std::abs(frame[first + columns - 1] - frame[first + columns - 2]);
  }
  return gap < 1e-3 * step;
}

ReplayMesh rectangle(FrameReader& reader, bool is_periodic) {
  FrameAxis& columns = reader.found.axes[2];
  std::vector<double>& y = columns.positions;
  std::optional<double> period;
  if (is_periodic) {
    if (y.size() <= fewest_closed_columns)
      throw InputError("periodic", fmt::format("needs more than {} positions along {}",
                                               fewest_closed_columns, columns.name));
    period = y.back() - y.front();
    if (repeats_first_column(reader)) {
      y.pop_back();
      --columns.length;
    } else {
      *period += (y[1] - y[0] + y.back() - y[y.size() - 2]) / 2;
    }
  }
  return {reader.found.axes[1].positions, y, period};
}

/// The distance from the last column of a curved mesh to its first, in steps from column to column.
double seam_width(const FrameAxes& found) {
  const std::size_t columns = found.axes[2].length;
  if (columns <= fewest_closed_columns) return HUGE_VAL;
  const auto distance = [&](std::size_t a, std::size_t b) {
    return std::hypot(found.x[a] - found.x[b], found.y[a] - found.y[b]);
  };
  double gap = 0;
  double step = 0;
  for (std::size_t first = 0; first < found.x.size(); first += columns) {
    const std::size_t last = first + columns - 1;
    gap += distance(first, last);
    step += std::max(distance(first, first + 1), distance(last, last - 1));
  }
  return gap / step;
}

/// Keeps the first `columns` of each row, after exchanging rows and columns if it `turns`.
void rearrange(FrameAxes& found, bool turns, std::size_t columns) {
  const std::size_t width = found.axes[2].length;
  if (turns) std::swap(found.axes[1], found.axes[2]);
  found.axes[2].length = columns;
  for (std::vector<double>* places : {&found.x, &found.y}) {
    std::vector<double> moved;
    for (std::size_t i = 0; i < found.axes[1].length; ++i) {
      for (std::size_t j = 0; j < columns; ++j)
        moved.push_back((*places)[turns ? j * width + i : i * width + j]);
    }
    *places = std::move(moved);
  }
}

/// A mesh whose ends meet is a ring, whether or not the config says so.
ReplayMesh curved_mesh(FrameReader& reader, bool is_periodic) {
  constexpr double widest_seam = 1.5;
  FrameAxes& found = reader.found;
  if (!(seam_width(found) < widest_seam)) rearrange(found, true, found.axes[1].length);
  const double seam = seam_width(found);
  if (seam < 0.01) rearrange(found, false, found.axes[2].length - 1);
  if (is_periodic && !(seam < widest_seam))
    throw InputError("periodic",
                     "a curved mesh can repeat only as a ring, and the ends of this one do not "
                     "meet; remove the key");
  const auto is_flat = [](const std::vector<double>& places) {
    return std::ranges::min(places) == std::ranges::max(places);
  };
  if (is_flat(found.x) || is_flat(found.y) || found.x == found.y)
    throw InputError(reader.file.name(),
                     fmt::format("{} and {} do not span a plane; name the mesh's two coordinates",
                                 found.axes[1].name, found.axes[2].name));
  return {found.x, found.y, found.axes[2].length, seam < widest_seam};
}

}  // namespace

std::shared_ptr<const PlaneFrames> plane_frames(std::unique_ptr<FrameReader> reader,
                                                bool is_periodic) {
  ReplayMesh mesh =
      reader->found.x.empty() ? rectangle(*reader, is_periodic) : curved_mesh(*reader, is_periodic);
  return std::make_shared<const StreamedFrames>(std::move(mesh), std::move(reader));
}

}  // namespace yeecho::importing
