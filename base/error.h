#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace lt {

/// The user's file, setting or command is wrong: exit status 2. The message is one line, with the fix.
class InputError : public std::runtime_error {
public:
    explicit InputError(const std::string& message) : std::runtime_error{message} {}
    InputError(const std::filesystem::path& file, const std::string& message)
        : std::runtime_error{file.string() + ": " + message} {}
};

/// The input is fine and this machine cannot do the work (no OpenGL 4.5, no memory, a full disk): exit status 3.
class MachineError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace lt
