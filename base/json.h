#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace lt {

using Json = nlohmann::ordered_json;

/// Throws an InputError that names `file`, the line and the column.
Json parseJson(std::string_view text, const std::filesystem::path& file);

Json readJsonFile(const std::filesystem::path& file);

/// A key that one object of the valid JSON text has twice. Parsing keeps only its last value.
std::optional<std::string> repeatedKey(std::string_view text);

/// Indented, with a final newline. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string formatJson(const Json& value);

/// The value on one line, cut to a length that suits an error message.
std::string quoteJson(const Json& value);

/// A count, an offset or an index. A number that can be none gives a value past the end of anything.
size_t asSize(const Json& number);

}  // namespace lt
