#include "app/cli/resuming.hpp"

#include <fmt/format.h>

#include <charconv>

#include "app/cli/signals.hpp"

namespace yeecho {

Shard parse_shard(const std::string& text) {
  const auto parse = [](std::string_view digits, std::size_t& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash == std::string::npos || !parse(text.substr(0, slash), shard.index) ||
      !parse(text.substr(slash + 1), shard.count) || shard.index >= shard.count) {
    throw InputError("--shard", fmt::format("is \"{}\"; give K/N with K from 0 to N - 1, such as "
                                            "0/4",
                                            text));
  }
  return shard;
}

void resume(SegmentStore& store, CaseRange range, const Console& console) {
  console.warn(store.parts().scan({0, store.parts().case_count()}));
  if (const std::size_t kept = store.count(range); kept > 0) {
    console.note(fmt::format("resuming: {} of {} time segments are done already", kept,
                             range.end - range.first));
  }
}

std::function<bool(double)> saving_watch(SegmentStore* store, ProgressBar& bar) {
  return [store, &bar](double fraction) {
    if (store != nullptr) store->write_if_due();
    bar.show(fraction);
    return !stop_requested();
  };
}

Exit run_shard(const fdtd::Segments& segments, Shard shard, SegmentStore& store,
               const fdtd::Backend& backend, int threads, const Console& console) {
  const auto start_of = [&](std::size_t index) {
    return static_cast<std::size_t>(
        static_cast<double>(segments.count()) *
        (static_cast<double>(index) / static_cast<double>(shard.count)));
  };
  const CaseRange range{start_of(shard.index), start_of(shard.index + 1)};
  resume(store, range, console);
  bool done = false;
  {
    ProgressBar bar(console);
    done = store_segments(segments, range.first, range.end, store, backend, threads,
                          Progress(saving_watch(&store, bar)));
  }
  store.write();
  console.summary("shard", fmt::format("{}/{}: {} of the {} time segments done, in {}", shard.index,
                                       shard.count, store.count(range), segments.count(),
                                       store.parts().folder().string()));
  if (done) return Exit::done;
  console.warn({{"stopped", "", "finished time segments are kept, and the same command resumes"}});
  return Exit::interrupted;
}

}  // namespace yeecho
