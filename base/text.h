#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lt {

/// Replaces control characters, so that a name from a scene can neither start a line nor steer a terminal.
std::string printable(std::string_view text);

std::string lowerCase(std::string_view text);

std::string base64(std::string_view bytes);
/// Skips what is not a digit of base64.
std::string fromBase64(std::string_view text);

/// Splits at commas and trims each item. Empty items are dropped.
std::vector<std::string> splitList(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, or nothing if none is close.
std::string nearestWord(std::string_view word, const std::vector<std::string>& candidates);

/// "; did you mean 'x'?" for the nearest candidate, or nothing.
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace lt
