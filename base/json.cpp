#include "base/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace lt {

Json parseJson(std::string_view text, const std::filesystem::path& file) {
    constexpr int kMaxDepth = 200;  // copying and printing a value recurse
    try {
        return Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
            if (depth > kMaxDepth) throw InputError{file, fmt::format("its JSON nests over {} deep", kMaxDepth)};
            return true;
        });
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        throw InputError{file, fmt::format("not valid UTF-8 JSON: {:.200}", reason.substr(reason.find(']') + 2))};
    }
}

Json readJsonFile(const std::filesystem::path& file) {
    return parseJson(readFile(file), file);
}

std::string formatJson(const Json& value) {
    return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string quoteJson(const Json& value) {
    return fmt::format("{:.60}", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace lt
