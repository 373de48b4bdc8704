#include "base/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/files.h"

namespace lt {

namespace {

/// Copying and printing a value recurse. The parser's own hook for this takes quadratic time in a long list.
void checkDepth(std::string_view text, const std::filesystem::path& file) {
    constexpr int kMaxDepth = 200;
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\') ++i;
        if (c == '"') quoted = !quoted;
        if (quoted) continue;
        depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
        if (depth > kMaxDepth) throw InputError{file, fmt::format("its JSON nests over {} deep", kMaxDepth)};
    }
}

}  // namespace

Json parseJson(std::string_view text, const std::filesystem::path& file) {
    checkDepth(text, file);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        throw InputError{file, fmt::format("not valid UTF-8 JSON: {:.200}", reason.substr(reason.find(']') + 2))};
    }
}

Json readJsonFile(const std::filesystem::path& file) {
    return parseJson(readFile(file), file);
}

std::optional<std::string> repeatedKey(std::string_view text) {
    using Event = Json::parse_event_t;
    std::vector<std::set<std::string>> open;
    std::optional<std::string> repeated;
    std::ignore = Json::parse(text, [&](int, Event event, Json& value) {
        if (event == Event::object_start) open.emplace_back();
        if (event == Event::object_end) open.pop_back();
        if (event == Event::key && !open.back().insert(value.get<std::string>()).second) repeated = value;
        return event == Event::object_start || event == Event::array_start || event == Event::key;  // keeps no value
    });
    return repeated;
}

std::string formatJson(const Json& value) {
    return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string quoteJson(const Json& value) {
    return fmt::format("{:.60}", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

size_t asSize(const Json& number) {
    constexpr double kPastAll = 1e15;
    const double value = number;
    return size_t(value >= 0 && value < kPastAll ? value : kPastAll);
}

}  // namespace lt
