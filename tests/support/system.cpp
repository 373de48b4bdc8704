#include "tests/support/system.h"

#include <cstdlib>

#include "tests/support/catch.h"

namespace lt::test {

#ifdef _WIN32

bool setVariable(const char* name, const std::string& value) {
    return _putenv_s(name, value.c_str()) == 0;
}

void needShell() {
    WARN("SKIPPED: it needs a POSIX system");
    throw Catch::TestFailureException{};  // which ends a test, and by itself fails nothing
}

int runShell(const std::string& /*command*/) {
    needShell();
    return -1;
}

#else

bool setVariable(const char* name, const std::string& value) {
    return (value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1)) == 0;
}

void needShell() {}

int runShell(const std::string& command) {
    const int status = std::system(command.c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#endif

}  // namespace lt::test
