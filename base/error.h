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

enum class MemoryUse { Triangles, Textures, Cells };
/// In place of std::bad_alloc, a MachineError whose advice fits what the memory was wanted for.
[[noreturn]] void throwOutOfMemory(MemoryUse use);

/// What to tell the user of any exception.
struct Failure {
    /// Its value is the exit status.
    enum class Cause { Input = 2, Machine = 3, Own = 4 };
    Cause cause;
    std::string message;
};
/// Whatever is not known to be the input's or the machine's is a fault of our own.
Failure failureOf(const std::exception& error);

}  // namespace lt
