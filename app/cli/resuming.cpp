#include "app/cli/resuming.hpp"

#include <fmt/format.h>

#include <charconv>

#include "app/cli/signals.hpp"

namespace yeecho {

std::optional<Shard> parse_shard(const std::optional<std::string>& given) {
  if (!given) return std::nullopt;
  const std::string& text = *given;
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

void resume(Job& job, const char* items, const Console& console) {
  console.warn(job.resume());
  if (const std::size_t done = job.done(); done > 0)
    console.note(
        fmt::format("resuming: {} of {} {} are done already", done, job.range().size(), items));
}

bool save_and_go_on(Job* job) {
  if (job != nullptr) job->save_if_due();
  return !stop_requested();
}

void leave(Job& job, const char* items, const Console& console) {
  job.save();
  const std::optional<Shard>& shard = job.shard();
  if (!shard) return;
  const std::string folder = job.parts().folder().string();
  console.summary("shard",
                  fmt::format("{}/{}: {} {} done of its {}, in {}", shard->index, shard->count,
                              job.done(), items, job.range().size(), folder),
                  {{"shard.index", shard->index},
                   {"shard.count", shard->count},
                   {"shard.items", job.range().size()},
                   {"shard.done", job.done()},
                   {"shard.folder", folder},
                   {"status", name_of(job.missing().empty() ? Status::complete : Status::failed)}});
}

Exit report_stop(const Job& job, const char* items, const Console& console) {
  console.warn(
      {{"stopped", "",
        fmt::format("stopped with {} of {} {} done; they are kept, and the same command resumes",
                    job.done(), job.range().size(), items)}});
  console.quantities({{"status", name_of(Status::interrupted)}});
  return Exit::interrupted;
}

}  // namespace yeecho
