#pragma once

#include "cli/commands.h"
#include "validation/report/report.h"

namespace lt::cli {

/// The names of the checks that the options ask for.
std::vector<std::string> checksOf(const ValidateOptions& options);

/// Fills the report for the scene that it names. If that throws, what has been found so far stays in it.
void checkScene(SceneReport& report, const ValidateOptions& options);

}  // namespace lt::cli
