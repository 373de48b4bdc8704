#include "cli/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/error.h"
#include "base/text.h"

namespace lt::cli {
namespace {

bool quiet = false;
bool progressShows = false;

void clearProgress() {
    if (progressShows) std::fputs("\r\033[K", stderr);
    progressShows = false;
}

void writeLine(std::string_view line) {
    clearProgress();
    std::fputs((printable(line) + "\n").c_str(), stderr);
}

}  // namespace

void print(std::string_view text) {
    clearProgress();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw MachineError{"cannot write to standard output"};
}

void say(std::string_view line) {
    if (!quiet) writeLine(line);
}

void warn(const std::string& line) {
    writeLine("warning: " + line);
}

void printError(const std::string& line) {
    writeLine("error: " + line);
}

void beQuiet() {
    quiet = true;
}

Progress progressLine() {
    const bool terminal = isatty(STDERR_FILENO) != 0;
    return [terminal, sinceShown = Stopwatch{}](std::string_view stage, float fraction) mutable {
        if (quiet || sinceShown.seconds() < (terminal ? 0.1 : 5)) return true;
        sinceShown = {};
        clearProgress();
        std::fputs(fmt::format("{} {:.0f}%{}", stage, 100 * fraction, terminal ? "" : "\n").c_str(), stderr);
        progressShows = terminal;
        return true;
    };
}

}  // namespace lt::cli
