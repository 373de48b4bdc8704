#include "scene/tags/tag_values.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace lt {

void TagValues::add(const Json& object, const std::vector<std::string>& known, bool oursAlone,
                    std::vector<std::string>& warnings) {
    if (!object.is_object()) {
        if (oursAlone && !object.is_null()) fail(fmt::format("its tag is {}; make it an object", quoteJson(object)));
        return;
    }
    for (const auto& [key, value] : object.items()) {
        if (std::ranges::find(known, key) == known.end()) {
            const std::string guess = didYouMean(key, known);
            if ((oursAlone && key != "extras" && key != "extensions") || !guess.empty())
                warnings.push_back(fmt::format("{}: the key '{}' means nothing here{}", owner_, key, guess));
        } else if (value.is_null()) {
            values_.erase(key);
        } else {
            values_[key] = value;
            if (oursAlone)
                fromExtras_.erase(key);
            else
                fromExtras_.insert(key);
        }
    }
}

Json TagValues::typed(const std::string& key) const {
    const Json& value = values_.at(key);
    if (!value.is_string()) return value;
    std::string text = lowerCase(value.get<std::string>());
    std::ranges::replace(text, '(', '[');
    std::ranges::replace(text, ')', ']');
    const Json list = Json::parse("[" + text + "]", nullptr, false);
    if (!list.is_array() || std::ranges::count(text, '[') > 5000) return value;
    return list.size() == 1 ? list[0] : list;
}

std::optional<double> TagValues::number(const std::string& key, double min, double max) const {
    if (!has(key)) return {};
    const Json value = typed(key);
    if (!value.is_number() || value.get<double>() < min || value.get<double>() > max)
        reject(key, fmt::format("a number from {} to {}", min, max));
    return value.get<double>();
}

std::optional<bool> TagValues::flag(const std::string& key) const {
    if (!has(key)) return {};
    const Json value = typed(key);
    if (value == true || value == 1) return true;
    if (value == false || value == 0) return false;
    reject(key, "true or false, or 1 or 0");
}

std::optional<std::string> TagValues::text(const std::string& key) const {
    if (!has(key)) return {};
    const Json& value = values_.at(key);
    if (value.is_number_integer()) return value.dump();
    if (!value.is_string() || value.get<std::string>().empty()) reject(key, "a name");
    return value.get<std::string>();
}

std::vector<std::string> TagValues::names(const std::string& key) const {
    if (!has(key)) return {};
    const Json& value = values_.at(key);
    std::vector<std::string> items;
    if (value.is_array() && std::ranges::all_of(value, &Json::is_string)) return value;
    if (!value.is_string()) reject(key, "a list of names");
    for (const std::string& item : splitList(value.get<std::string>())) {
        constexpr const char* kListMarks = "[]\"' ";  // as in "['hall', 'cellar']"
        if (const size_t first = item.find_first_not_of(kListMarks); first != std::string::npos)
            items.push_back(item.substr(first, item.find_last_not_of(kListMarks) + 1 - first));
    }
    return items;
}

std::vector<double> TagValues::numbers(const std::string& key, const char* shape) const {
    std::vector<double> all;
    if (!has(key)) return all;
    for (const Json& item : typed(key)) {
        for (const Json& value : item) {  // a number is a range of itself
            if (!value.is_number() || std::abs(value.get<double>()) > 1e9) reject(key, shape);
            all.push_back(value.get<double>());
        }
    }
    return all;
}

std::vector<double> TagValues::numbers(const std::string& key, size_t count, const char* shape) const {
    std::vector<double> all = numbers(key, shape);
    if (has(key) && all.size() != count) reject(key, shape);
    return all;
}

void TagValues::warnOfForeign(const std::string& key, std::vector<std::string>& warnings) const {
    const std::string problem =
        fmt::format(": its extras have the '{}' {}, which means nothing to Lighttight and is ignored", key,
                    quoteJson(values_.at(key)));
    if (std::ranges::none_of(warnings, [&](const std::string& warning) { return warning.ends_with(problem); }))
        warnings.push_back(owner_ + problem);
}

void TagValues::fail(const std::string& problem) const {
    throw InputError{file_, owner_ + ": " + problem};
}

void TagValues::reject(const std::string& key, const std::string& wanted) const {
    fail(fmt::format("'{}' cannot be {}; give {}", key, quoteJson(values_.at(key)), wanted));
}

}  // namespace lt
