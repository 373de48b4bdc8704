#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lt::fuzz {

/// A reader, and what must hold of all that it accepts.
struct Target {
    std::string_view name;
    std::string (*seed)();
    /// Says whether the input was accepted. It aborts, or throws, on anything but that or a clean refusal.
    bool (*read)(std::string_view input);
};

std::span<const Target> targets();

/// Changes a few values of a JSON input, or a few words or the length of any other.
std::string mutate(std::string input, unsigned seed);

}  // namespace lt::fuzz
