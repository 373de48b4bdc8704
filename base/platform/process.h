#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lt::platform {

std::filesystem::path programPath();

/// The most memory that this process has held so far.
size_t peakMemoryBytes();

/// Call it first in main(). Gives the words of the command line after the program's name, as UTF-8. The standard
/// streams then pass bytes as they are, and a write that cannot be done fails without ending the program.
std::vector<std::string> startProgram(int count, char** words);

/// Whether a person is reading standard error, on something that knows ANSI's escape codes.
bool hasTerminal();

/// Whether the program has a console window only because it was started by a double click or a dropped file.
bool wasStartedFromDesktop();
/// Closes that window.
void leaveConsole();
/// For a program that has left its console: waits until the user has read the message.
void showErrorBox(const std::string& message);

}  // namespace lt::platform
