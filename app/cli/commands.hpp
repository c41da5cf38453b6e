#pragma once
// The subcommands, with their options. Each is in the file of its name.

#include "app/analyze/discharge.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/fit/fit_file.hpp"
#include "io/import/import.hpp"
#include "solver/analysis/inversion.hpp"

namespace yeecho {

struct RunOptions {
  CaseOptions input;
  OutputOptions output{"result.h5"};
  std::optional<std::string> shard = {};  ///< K/N
};

/// One case, from its config to its result file. A run in time segments
/// resumes from the parts that it finds, and a shard only leaves parts.
Exit run_command(const RunOptions& options, Console console);

/// What a config would do and cost, without running it.
Exit check_command(const CaseOptions& options, Console console);

/// `yeecho check --kind`, for scripts.
Exit print_kind(const CaseOptions& options, const Console& console);

/// Runs the cases that no part holds yet and, unless it is a shard, merges them.
Exit sweep_command(const RunOptions& options, Console console);

/// `yeecho check` of a sweep: checks every case, and prints the count, the time and the disk space.
Exit check_sweep(const ConfigFile& config, const BackendRequest& request, const Console& console);

struct VerifyOptions {
  std::filesystem::path result;
  std::optional<double> tolerance;  ///< By default 0.01, or the file's own where that is looser.
};

/// A stored result against a more exact solution, over its whole band.
Exit verify_command(const VerifyOptions& options, const Console& console);

struct AnalyzeOptions {
  MeasurementFiles files;  ///< Or one result or sweep, as the only signal.
  CaseOptions config;
  OutputOptions output;
  Assumptions assumptions;
  Bursts bursts;
};

/// Delays, spectra, the density profile and statistics of a result, a sweep or a
/// measurement.
Exit analyze_command(const AnalyzeOptions& options, Console console);

struct FitOptions {
  FitRequest request;
  CaseOptions config;
  OutputOptions output;
};

/// The parameters of a plasma, from the delays of one or more analyses.
Exit fit_command(const FitOptions& options, Console console);

struct ImportOptions {
  importing::Request request;
  OutputOptions output;
};

/// Machine files or a table to a runnable config.
Exit import_command(const ImportOptions& options, const Console& console);

struct ExportOptions {
  std::filesystem::path file;
  OutputOptions output;
  std::vector<std::string> overrides;  ///< Of the antenna's keys.
  std::string dictionary;              ///< Its version; empty for the newest.
};

/// A result or an analysis as an IMAS reflectometer IDS, or its profiles as CSV.
Exit export_command(const ExportOptions& options, Console console);

/// Prints, as CSV, where geometrical optics reflects each frequency and with what delay.
/// `is_long` adds which cutoff that is, its major radius and density, and the cyclotron loss.
Exit cutoffs_command(const CaseOptions& options, bool is_long, Console console);

/// `yeecho cutoffs --along`: the cutoff and cyclotron frequencies along the line of sight, as CSV.
Exit frequencies_command(const CaseOptions& options, Console console);

struct PlotOptions {
  std::filesystem::path file;
  OutputOptions output{"figure.png"};
};

/// Draws a config, a result, a sweep or an analysis with the Python package.
Exit plot_command(const PlotOptions& options, const Console& console);

/// The GPUs seen, whether this build can use each, and the CPU's vector path.
Exit devices_command(const Console& console);

}  // namespace yeecho
