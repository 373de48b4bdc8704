#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/json.h"

namespace lt {

/// The keys of one tag, as an extension, extras or the side file gives them. Modelling tools store flags as 0 or 1
/// and people type numbers and lists as text, so each getter takes those too. Errors name the file and the owner.
class TagValues {
public:
    /// `owner` is such as "node 'VIS_hall'".
    TagValues(const std::filesystem::path& file, std::string owner) : file_{file.native()}, owner_{std::move(owner)} {}

    /// Adds the `known` keys of an object, over earlier ones. Another key gets a warning if it looks misspelt, or
    /// if the object is `oursAlone`: extras also hold other programs' keys.
    void add(const Json& object, const std::vector<std::string>& known, bool oursAlone,
             std::vector<std::string>& warnings);

    bool has(const std::string& key) const { return values_.contains(key); }
    std::optional<double> number(const std::string& key, double min, double max) const;
    std::optional<bool> flag(const std::string& key) const;
    std::optional<std::string> text(const std::string& key) const;
    std::vector<std::string> names(const std::string& key) const;
    /// A list of numbers, or of lists of them, flattened; `shape` shows the right form in an error.
    std::vector<double> numbers(const std::string& key, const char* shape) const;
    /// Exactly `count` numbers, or none if the key is missing.
    std::vector<double> numbers(const std::string& key, size_t count, const char* shape) const;

    bool isFromExtras(const std::string& key) const { return fromExtras_.contains(key); }
    /// What `read` gives for the key. Extras belong to every tool, so if it refuses a value of theirs, that is only a
    /// warning and the result is empty. Many owners with one such value get one warning.
    auto orWarn(const std::string& key, std::vector<std::string>& warnings, const auto& read) const
        -> decltype(read()) {
        try {
            return read();
        } catch (const InputError&) {
            if (!isFromExtras(key)) throw;
            warnOfForeign(key, warnings);
            return {};
        }
    }

    [[noreturn]] void fail(const std::string& problem) const;
    [[noreturn]] void reject(const std::string& key, const std::string& wanted) const;

private:
    /// The value; text is parsed if it spells a value or a list.
    Json typed(const std::string& key) const;
    void warnOfForeign(const std::string& key, std::vector<std::string>& warnings) const;

    std::filesystem::path::string_type file_;  ///< a path is slow to copy, and a level may have thousands of tags
    std::string owner_;
    Json values_ = Json::object();
    std::set<std::string> fromExtras_;
};

}  // namespace lt
