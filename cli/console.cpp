#include "cli/console.h"

#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/platform/process.h"
#include "base/text.h"

namespace lt::cli {
namespace {

bool quiet = false;
bool speaksJson = false;
bool progressShows = false;

void clearProgress() {
    if (progressShows) std::fputs("\r\033[K", stderr);
    progressShows = false;
}

void writeJson(const Json& object) {
    std::fputs((object.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n").c_str(), stderr);
}

/// `key` is for JSON, and `prefix` for text.
void writeLine(const char* key, const std::string& prefix, std::string_view line) {
    clearProgress();
    if (speaksJson)
        writeJson({{key, line}});
    else
        std::fputs((prefix + printable(line) + "\n").c_str(), stderr);
}

}  // namespace

void print(std::string_view text) {
    clearProgress();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw MachineError{"cannot write to standard output"};
}

void say(std::string_view line) {
    if (!quiet) writeLine("message", "", line);
}

void warn(const std::string& line) {
    writeLine("warning", "warning: ", line);
}

void printError(const std::string& line) {
    writeLine("error", "error: ", line);
}

void beQuiet() {
    quiet = true;
}

void speakJson() {
    speaksJson = true;
}

Progress progressLine() {
    const bool terminal = platform::hasTerminal();
    return [terminal, sinceShown = Stopwatch{}](std::string_view stage, float fraction) mutable {
        if (quiet || sinceShown.seconds() < (terminal || speaksJson ? 0.1 : 5)) return true;
        sinceShown = {};
        if (speaksJson) {
            writeJson({{"stage", stage}, {"fraction", fraction}});
            return true;
        }
        clearProgress();
        std::fputs(fmt::format("{} {:.0f}%{}", stage, 100 * fraction, terminal ? "" : "\n").c_str(), stderr);
        progressShows = terminal;
        return true;
    };
}

}  // namespace lt::cli
