#pragma once

#include "cli/commands/commands.h"
#include "validation/report/report.h"

namespace lt::cli {

/// The names of the checks that the options ask for.
std::vector<std::string> checksOf(const ValidateOptions& options);

/// The options' baseline, or null if they have none. Throws InputError.
Json baselineOf(const ValidateOptions& options);

/// Fills one of the report's scenes, for the file that it names. If that throws, what has been found so far stays in
/// it.
void checkScene(Report& run, size_t index, const ValidateOptions& options, const Json& baseline);

}  // namespace lt::cli
