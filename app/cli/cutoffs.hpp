#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"

namespace yeecho {

/// Prints, as CSV, where geometrical optics reflects each frequency and with what delay.
/// `is_long` adds which cutoff that is, its major radius and density, and the cyclotron loss.
Exit cutoffs_command(const CaseOptions& options, bool is_long, Console console);

}  // namespace yeecho
