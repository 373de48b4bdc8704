#pragma once

#include <string>

#include "base/progress.h"

namespace lt::cli {

/// Results go to standard output. Throws MachineError if it cannot be written.
void print(std::string_view text);

/// One line on standard error.
void say(std::string_view line);
void warn(const std::string& line);
void printError(const std::string& line);

/// Silences `say` and the progress line, and leaves the warnings.
void beQuiet();

/// From now on, each line of standard error is a JSON object, for another program to read.
void speakJson();

/// A line that rewrites itself on a terminal, and one every few seconds in a log.
Progress progressLine();

}  // namespace lt::cli
