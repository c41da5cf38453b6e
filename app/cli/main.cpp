// The command line. CLI11 is slow to compile, so it appears in this file alone.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <limits>
#include <map>
#include <new>

#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"
#include "io/config/quote.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// What a subcommand does once its options have been parsed.
using Action = std::function<Exit(const Console&)>;

bool takes_file(const CLI::Option& option) {
  return option.get_positional() || option.get_type_name() == "FILE" ||
         option.get_type_name() == "PATH";
}

/// Throws InputError if the command line names its output as an input too.
void protect_inputs(const CLI::App& command) {
  const CLI::Option* output = command.get_option_no_throw("--output");
  if (output == nullptr) return;
  const OutputOptions target{output->empty() ? output->get_default_str()
                                             : output->results().back()};
  for (const CLI::Option* option : command.get_options()) {
    if (option == output || !takes_file(*option)) continue;
    for (const std::string& input : option->results())
      target.protect(input == "-" ? "/dev/stdin" : input);
  }
}

template <class Target>
CLI::Option* add_path(CLI::App& command, const std::string& name, Target& path,
                      const std::string& help) {
  const auto store = [&path](const std::string& text) { path = text; };
  const bool positional = !name.starts_with('-');
  return command.add_option_function<std::string>(name, store, help)
      ->type_name(positional ? "" : "FILE");
}

/// Several files. A flag takes one each time that it is given.
CLI::Option* add_paths(CLI::App& command, const std::string& name,
                       std::vector<std::filesystem::path>& paths, const std::string& help) {
  const auto store = [&paths](const std::vector<std::string>& texts) {
    paths.assign(texts.begin(), texts.end());
  };
  const bool positional = !name.starts_with('-');
  return command.add_option_function<std::vector<std::string>>(name, store, help)
      ->type_name(positional ? "" : "FILE")
      ->allow_extra_args(positional);
}

void add_length(CLI::App& command, const char* name, auto& length, const char* help) {
  const auto store = [&length](double metres) { length = metres; };
  command.add_option_function<double>(name, store, help)->type_name("M");
}

/// An option that takes the two ends of a range.
template <class Range>
void add_range(CLI::App& command, const char* name, std::optional<Range>& range, const char* type,
               const char* help) {
  const auto store = [&range](const std::pair<double, double>& ends) {
    range = Range{ends.first, ends.second};
  };
  command.add_option_function<std::pair<double, double>>(name, store, help)->type_name(type);
}

void add_threads(CLI::App& command, std::optional<int>& threads) {
  constexpr int most_threads = 4096;
  command.add_option("--threads", threads, "CPU threads (default: every usable core)")
      ->check(CLI::Range(1, most_threads).description(""))
      ->type_name("N");
}

void add_chirp_count(CLI::App& command, const char* name, std::optional<std::size_t>& count,
                     const char* help) {
  command.add_option_function<int>(
             name, [&count](int given) { count = given; }, help)
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->type_name("N");
}

/// An option that takes one of a few words, in any letter case.
template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Enum& choice,
                        const std::map<std::string, Enum>& words, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(words.size());
  for (const auto& word : words) names.push_back(word.first);
  const auto store = [&choice, words](const std::string& word) { choice = words.at(word); };
  return command.add_option_function<std::string>(name, store, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case).description(""))
      ->type_name(fmt::format("{}", fmt::join(names, "|")));
}

void add_overrides(CLI::App& command, std::vector<std::string>& overrides, const char* help) {
  command.add_option("--set", overrides, help)
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  const auto read = [&overrides](const std::string& path) {
    const std::vector<std::string> lines = read_overrides(path);
    overrides.insert(overrides.begin(), lines.begin(), lines.end());
  };
  command
      .add_option_function<std::string>("--set-from", read,
                                        "The same for each line of a file, before any --set")
      ->type_name("FILE");
}

/// Returns the option CONFIG.
CLI::Option* add_config_options(CLI::App& command, CaseOptions& options,
                                const char* name = "CONFIG",
                                const char* help = "A JSON config, or - for standard input") {
  add_overrides(command, options.overrides, "Change a config key; null removes it. Repeatable");
  return add_path(command, name, options.config, help);
}

/// The same, and what the config is to run on.
CLI::Option* add_case_options(CLI::App& command, CaseOptions& options) {
  BackendRequest& backend = options.backend;
  add_choice(command, "--backend", backend.kind,
             {{"auto", BackendKind::automatic},
              {"cuda", BackendKind::cuda},
              {"cpu", BackendKind::cpu},
              {"reference", BackendKind::reference}},
             "What steps the fields (default: auto)");
  add_choice(command, "--precision", backend.precision,
             {{"auto", Precision::automatic},
              {"double", Precision::double_precision},
              {"single", Precision::single_precision}},
             "Of the fields (default: auto, which is single for \"cells\": \"auto\" and in two "
             "dimensions, if that keeps the tolerance)");
  add_threads(command, backend.threads);
  command.add_option("--device", backend.device, "The GPU, as `yeecho devices` numbers them")
      ->type_name("N");
  return add_config_options(command, options);
}

/// Returns the option -o.
CLI::Option* add_output_options(CLI::App& command, OutputOptions& options,
                                const std::string& help) {
  command.add_flag("--force", options.force, "Replace the output if it exists");
  return add_path(command, "-o,--output", options.path, help)->default_str(options.path.string());
}

void add_shard(CLI::App& command, std::optional<std::string>& shard, const char* help) {
  // CLI11 2.7 would take an empty text for no shard at all.
  const auto store = [&shard](const std::string& text) { shard = text; };
  command.add_option_function<std::string>("--shard", store, help)->type_name("K/N");
}

Action define_run(CLI::App& command) {
  auto options = std::make_shared<RunOptions>();
  add_case_options(command, options->input);
  add_output_options(command, options->output, "The result");
  add_shard(command, options->shard,
            "Run shard K of N of the time segments, from 0, and only leave its parts");
  return [options](const Console& console) { return run_command(*options, console); };
}

Action define_check(CLI::App& command) {
  auto options = std::make_shared<CaseOptions>();
  add_case_options(command, *options)->required();
  auto kind = std::make_shared<bool>(false);
  command.add_flag("--kind", *kind, "Only print the kind of config: sweep, run or unbroken run");
  return [options, kind](const Console& console) {
    return *kind ? print_kind(*options, console) : check_command(*options, console);
  };
}

Action define_verify(CLI::App& command) {
  auto options = std::make_shared<VerifyOptions>();
  add_path(command, "RESULT", options->result, "A result of `yeecho run`")->required();
  command.add_option("--tolerance", options->tolerance,
                     "The largest error in the reflection. The default is 0.01, or "
                     "grid.phase_tolerance_rad if that is larger");
  return [options](const Console& console) { return verify_command(*options, console); };
}

Action define_sweep(CLI::App& command) {
  auto options = std::make_shared<RunOptions>();
  add_case_options(command, options->input)->required();
  add_output_options(command, options->output, "The merged file")->required();
  add_shard(command, options->shard, "Run shard K of N, from 0, and only leave its parts");
  return [options](const Console& console) { return sweep_command(*options, console); };
}

Action define_analyze(CLI::App& command) {
  auto options = std::make_shared<AnalyzeOptions>();
  MeasurementFiles& files = options->files;
  add_paths(command, "SIGNAL", files.signals,
            "A result or a sweep; or measured chirps, one file a band, in rising order")
      ->required();
  add_output_options(command, options->output, "The analysis")->required();
  add_config_options(command, options->config, "--config",
                     "The field, temperature, polarization and antenna of a measurement");
  add_paths(command, "--reference", files.references,
            "A chirp off a wall, without plasma. Give one for each band");
  add_length(command, "--reference-distance", files.reference_distance,
             "Of that wall from the antenna (default: the config's wall)");
  add_choice<std::optional<QSign>>(command, "--q-sign", files.q_sign,
                                   {{"+", QSign::mixer}, {"-", QSign::opposite}},
                                   "+ is a mixer's sign (default: the one that the delays show)");
  add_choice<std::optional<Cutoff>>(command, "--cutoff", options->assumptions.cutoff,
                                    {{"right", Cutoff::right}, {"left", Cutoff::left}},
                                    "The X mode's cutoff (default: the one that suits the band)");
  add_length(command, "--edge", options->assumptions.edge,
             "Start the inversion blind, from a plasma edge at this x");
  command.add_flag("--cold", options->assumptions.cold, "Ignore the temperature in the inversion");
  command
      .add_option("--field-error", options->assumptions.field_error,
                  "The field's relative error, which goes into the error bars")
      ->type_name("FRACTION");
  add_path(command, "--imas", files.imas,
           "An IMAS entry, whose equilibrium gives the field at each time")
      ->type_name("PATH");
  add_chirp_count(command, "--burst", options->bursts.chirps,
                  "Profiles in time, one from each N chirps");
  add_chirp_count(command, "--stride", options->bursts.stride,
                  "Start a burst every N chirps (default: --burst)");
  add_threads(command, options->bursts.threads);
  Search& search = options->assumptions.search;
  add_range(command, "--band", search.band, "HZ HZ", "Use only this part of the band");
  command
      .add_option("--window", search.window, "The width of the spectrogram's window (default: 2e9)")
      ->type_name("HZ");
  add_range(command, "--delays", search.delays, "S S", "Look for the echo between these delays");
  command
      .add_option("--first-fringe", search.first_fringe,
                  "The X mode's first fringe, if it is known")
      ->type_name("HZ");
  return [options](const Console& console) { return analyze_command(*options, console); };
}

Action define_fit(CLI::App& command) {
  auto options = std::make_shared<FitOptions>();
  FitRequest& request = options->request;
  add_paths(command, "ANALYSIS", request.analyses, "One or more files of `yeecho analyze`")
      ->required();
  add_output_options(command, options->output, "The fit")->required();
  add_config_options(command, options->config, "--config",
                     "The plasma, with the values to start from")
      ->required();
  CLI::Option* free = command.add_option("--free", request.free, "The config's parameters to fit")
                          ->type_name("NAME,NAME...")
                          ->delimiter(',')
                          ->allow_extra_args(false);
  const auto store_knots = [&request](int knots) { request.knots = knots; };
  command
      .add_option_function<int>("--knots", store_knots,
                                "Fit a free-form profile through N knots instead")
      ->type_name("N")
      ->excludes(free);
  command
      .add_option("--omit", request.omitted,
                  "Leave out the delays between two frequencies. Repeatable")
      ->type_name("HZ HZ")
      ->allow_extra_args(false);
  return [options](const Console& console) { return fit_command(*options, console); };
}

Action define_import(CLI::App& command) {
  auto options = std::make_shared<ImportOptions>();
  importing::Request& request = options->request;
  importing::ShotFiles& files = request.files;
  add_path(command, "--equilibrium", files.equilibrium, "A G-EQDSK");
  add_path(command, "--profiles", files.profiles, "A p-file, input.gacode or a table");
  add_path(command, "--imas", files.imas,
           "An IMAS entry, for the equilibrium and the profiles: an HDF5 folder, netCDF, or OMAS "
           "JSON or HDF5")
      ->type_name("PATH");
  command.add_option("--time", files.time, "In the IMAS entry; the nearest slice is taken")
      ->type_name("S");
  add_output_options(command, options->output, "The config")->required();

  add_length(command, "--antenna-r", request.sight.r,
             "The antenna's major radius (default: at the wall, or 0.1 m outside the plasma)");
  add_length(command, "--antenna-z", request.sight.z,
             "The antenna's height (default: the magnetic axis's)");
  add_choice(command, "--side", request.sight.side,
             {{"outboard", Side::outboard}, {"inboard", Side::inboard}},
             "Where the antenna is (default: outboard)");
  add_choice(command, "--polarization", request.mode, {{"O", Mode::o}, {"X", Mode::x}},
             "The mode launched (default: O)");
  add_choice<std::optional<Cutoff>>(
      command, "--cutoff", request.cutoff, {{"right", Cutoff::right}, {"left", Cutoff::left}},
      "The X mode's cutoff, which picks the band (default: right from outboard)");
  add_range(command, "--band", request.band, "HZ HZ",
            "Of the pulse (default: to suit the cutoffs)");
  command.add_flag("--first-fringe", request.has_first_fringe,
                   "Begin the X mode's band below its first fringe");
  add_length(command, "--sol-decay", request.sight.sol_decay,
             "Decay length outside the profiles (default: 0.01)");
  command
      .add_option("--frequency", request.frequencies,
                  "One or more steady tones, in the place of a pulse")
      ->type_name("HZ")
      ->delimiter(',');
  command.add_flag("--2d", request.is_plane,
                   "Write the whole cross-section, for a beam in two dimensions");
  command
      .add_option("--elevation", request.elevation,
                  "With --2d: the beam's tilt upwards (default: 0)")
      ->type_name("DEG");
  add_length(command, "--waist", request.waist,
             "With --2d: the beam's 1/e field radius at the antenna (default: four wavelengths)");
  return [options](const Console& console) { return import_command(*options, console); };
}

Action define_export(CLI::App& command) {
  auto options = std::make_shared<ExportOptions>();
  add_path(command, "FILE", options->file, "A result, or the analysis of a pulse or of chirps")
      ->required();
  add_output_options(command, options->output,
                     "An IMAS netCDF file that ends in .nc, or a .csv of the profiles")
      ->required();
  add_overrides(command, options->overrides,
                "Place the antenna: antenna.r_m, .z_m or .side. Repeatable");
  command
      .add_option("--dd-version", options->dictionary,
                  "Of the Data Dictionary (default: IMAS-Python's own)")
      ->type_name("VERSION");
  return [options](const Console& console) { return export_command(*options, console); };
}

Action define_cutoffs(CLI::App& command) {
  auto options = std::make_shared<CaseOptions>();
  add_config_options(command, *options)->required();
  auto is_long = std::make_shared<bool>(false);
  command.add_flag("--long", *is_long,
                   "Add which cutoff it is, its major radius and density, and the cyclotron loss");
  auto is_along = std::make_shared<bool>(false);
  command
      .add_flag("--along", *is_along,
                "List the cutoff and cyclotron frequencies along the line of sight instead")
      ->excludes("--long");
  return [options, is_long, is_along](const Console& console) {
    return *is_along ? frequencies_command(*options, console)
                     : cutoffs_command(*options, *is_long, console);
  };
}

Action define_plot(CLI::App& command) {
  auto options = std::make_shared<PlotOptions>();
  add_path(command, "FILE", options->file, "A config, a result, a sweep, an analysis or a fit")
      ->required();
  add_output_options(command, options->output, "A .png, .pdf or .svg, or a .gif of the wave");
  return [options](const Console& console) { return plot_command(*options, console); };
}

Action define_devices(CLI::App& /*command*/) { return devices_command; }

Exit parse_and_act(int argc, char** argv) {
  CLI::App app("Full-wave simulation of microwave reflectometry in a magnetized plasma.", "yeecho");
  app.set_version_flag("--version", "yeecho " + yeecho_version());
  app.require_subcommand(0, 1);
  bool quiet = false;
  bool as_json = false;
  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const char* name, const char* help, Action (*define)(CLI::App&)) {
    CLI::App* command = app.add_subcommand(name, help);
    actions[command] = define(*command);
    command->add_flag("-q,--quiet", quiet, "Print only warnings and errors");
    command->add_flag("--json", as_json, "Print the summary as one JSON object, in SI units");
  };
  add("run", "Run one case; without CONFIG, the built-in example", define_run);
  add("check", "Show a config's grid, cutoffs, cost and output size; run nothing", define_check);
  add("verify", "Compare a result with a more exact solution", define_verify);
  add("sweep", "Run many cases, or resume them, and merge them into one file", define_sweep);
  add("analyze", "Find delays, spectra, the density profile, flows and statistics", define_analyze);
  add("fit", "Fit a profile's parameters to the delays of one or more analyses", define_fit);
  add("import", "Make a config from a machine's files or a table", define_import);
  add("export", "Write a result or an analysis for IMAS, or its profiles as CSV", define_export);
  add("cutoffs", "List where each frequency is reflected or turns, as CSV", define_cutoffs);
  add("plot", "Draw the figure that suits a config, a result, a sweep, an analysis or a fit",
      define_plot);
  add("devices", "List the GPUs and the CPU that this build can use", define_devices);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    const auto given = app.get_subcommands();
    if (given.empty() && argc > 1 && argv[1][0] != '-') {
      throw InputError(
          fmt::format("{} is not a subcommand\n\n{}", json_string(argv[1]), app.help()));
    }
    throw InputError(std::string(error.what()) + "; see yeecho " +
                     (given.empty() ? "" : given.front()->get_name() + " ") + "--help");
  }
  if (app.get_subcommands().empty()) throw InputError("name a subcommand\n\n" + app.help());
  protect_inputs(*app.get_subcommands().front());
  const Console console(quiet, as_json);
  Exit status = Exit::interrupted;
  try {
    status = actions.at(app.get_subcommands().front())(console);
  } catch (const Stopped&) {
    console.note("interrupted; nothing was written");
  }
  if (status != Exit::bad_input) console.finish();
  return status;
}

Exit report(Exit status, const char* message) {
  Console(false).error(message);
  return status;
}

}  // namespace
}  // namespace yeecho

int main(int argc, char** argv) {
  using yeecho::Exit;
  yeecho::set_up_signals();
  Exit status = Exit::done;
  try {
    status = yeecho::parse_and_act(argc, argv);
  } catch (const yeecho::InputError& error) {
    status = yeecho::report(Exit::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    status = yeecho::report(Exit::failed, "out of memory; use fewer cells, samples or --threads");
  } catch (const std::exception& error) {
    status = yeecho::report(Exit::failed, error.what());
  }
  return static_cast<int>(status);
}
