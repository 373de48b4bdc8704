#pragma once

#include <string>

/// All that the tests' own work needs of the system.
namespace lt::test {

/// An empty value removes the variable. Says whether it was done.
bool setVariable(const char* name, const std::string& value);

/// Ends the test as skipped on Windows, which has no POSIX shell, and no links for a user to make. It must not be
/// called inside an assertion, which would count that as a failure.
void needShell();

/// Gives the command's exit status, or -1 if a signal has ended it.
int runShell(const std::string& command);

}  // namespace lt::test
