#include <fmt/format.h>

#include <fstream>

#include "app/cli/commands.hpp"
#include "app/cli/planning.hpp"
#include "app/cli/rays.hpp"

namespace yeecho {
namespace {

void describe(const importing::Imported& imported, const importing::Sight& sight,
              const Console& console) {
  const importing::Cut& cut = imported.cut;
  if (!imported.times.empty()) console.summary("time", imported.times);
  if (cut.antenna) {
    const auto [r, z, side] = *cut.antenna;
    const char* where = side == Side::outboard ? "outboard" : "inboard";
    console.summary("antenna", fmt::format("R = {:.4f} m, Z = {:.4f} m, {}", r, z, where),
                    {{"antenna.r_m", r}, {"antenna.z_m", z}, {"antenna.side", where}});
  }
  if (cut.wall_r && cut.antenna) {
    const bool is_behind = cut.antenna->distance_to(*cut.wall_r) > 0;
    console.summary(
        "wall",
        fmt::format("R = {:.4f} m{}", *cut.wall_r,
                    !is_behind ? ""
                    : sight.r  ? ", in front of the antenna"
                               : "; the antenna is behind it, since the plasma leaves no room"),
        {{"wall_r_m", *cut.wall_r}});
  }
  if (cut.separatrix)
    console.summary("separatrix", fmt::format("x = {:.4f} m", *cut.separatrix),
                    {{"separatrix_x_m", *cut.separatrix}});
  if (cut.measured_from > 0) {
    console.summary("edge",
                    fmt::format("outside x = {:.4f} m the profiles decay over {}",
                                cut.measured_from, format_si(sight.sol_decay, "m")),
                    {{"edge_x_m", cut.measured_from}, {"sol_decay_m", sight.sol_decay}});
  }
}

/// The HDF5 backend spreads an entry over the files of a folder, whichever of them is named.
void protect_entry(const OutputOptions& output, const std::filesystem::path& entry) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  const fs::path folder = fs::is_directory(entry, unreadable) ? entry : "." / entry.parent_path();
  for (const fs::path& file : fs::directory_iterator(folder, unreadable)) {
    if (file.extension() == ".h5") output.protect(file);
  }
}

}  // namespace

Exit import_command(const ImportOptions& options, const Console& console) {
  const importing::Request& request = options.request;
  if (request.files.imas) protect_entry(options.output, *request.files.imas);
  OutputFile output(options.output.path, options.output.existing());

  const importing::Imported imported = importing::import_case(request);
  console.warn(imported.warnings);
  const std::string text = importing::config_text(imported, request);
  // Reading it back proves that it runs as it is, and gives the warnings that a run would.
  const std::string name = output.name().string();
  const Config config =
      ConfigFile(text, name, {}, {}, {}, {.may_lack_parts = imported.is_field_alone()}).single();
  const auto plan =
      imported.is_field_alone() ? nullptr : naming(name, [&] { return plan_case(config); });
  if (plan) console.warn(plan->warnings);

  std::ofstream stream(output.temporary(), std::ios::binary);
  stream << text;
  stream.close();
  if (!stream) throw RunError(name + ": could not be written; is the disk full?");
  output.commit();

  describe(imported, request.sight, console);
  if (plan) {
    console.summary({plan->describe().front()});
    describe_rays(report_rays(config.experiment), request.frequencies.empty() ? 2 : 8, console);
    describe_electrons(*plan, console);
  } else {
    console.summary(
        "density",
        "none, as no profiles were given. This config serves `yeecho analyze` and `yeecho plot`");
  }
  console.wrote(name);
  return Exit::done;
}

}  // namespace yeecho
