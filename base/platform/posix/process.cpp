#include "base/platform/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace lt::platform {

std::filesystem::path programPath() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

size_t peakMemoryBytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * size_t(usage.ru_maxrss);
}

std::vector<std::string> startProgram(int count, char** words) {
    std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit on file size then fails as on a full disk
    std::signal(SIGPIPE, SIG_IGN);  // and one to a closed pipe does not end the work
    // A file that is opened would otherwise take the number of a closed stream, and get what is printed.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    return {words + std::min(count, 1), words + count};
}

bool hasTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

// No desktop here opens a console for a program.
bool wasStartedFromDesktop() {
    return false;
}

void leaveConsole() {}

void showErrorBox(const std::string& /*message*/) {}

}  // namespace lt::platform
