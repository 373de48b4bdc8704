#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/settings.h"

namespace lt {

/// Results that took long, in files under $XDG_CACHE_HOME. Any number of runs may share it. It never fails: what cannot
/// be read is a miss, and what cannot be written is not kept.
class Cache {
public:
    /// One that keeps nothing.
    Cache() = default;
    /// It is off if the variable LIGHTTIGHT_CACHE is "off".
    explicit Cache(const CacheSettings& settings);
    Cache(std::filesystem::path folder, size_t maxBytes) : folder_{std::move(folder)}, maxBytes_{maxBytes} {}

    bool isOn() const { return !folder_.empty(); }
    /// A key is any text that names all which the result depends on. Each build of the program has entries of its own.
    std::optional<std::string> read(std::string_view key) const;
    void write(std::string_view key, std::string_view bytes) const;

private:
    std::filesystem::path fileFor(std::string_view key) const;
    void trim() const;

    std::filesystem::path folder_;
    size_t maxBytes_ = 0;
};

/// 32 hexadecimal digits that stand for the bytes.
std::string digestOf(std::string_view bytes);

}  // namespace lt
