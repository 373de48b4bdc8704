#pragma once

#include <string_view>
#include <vector>

namespace lt {

/// The paths that embeddedFile() knows.
std::vector<std::string_view> embeddedFiles();

}  // namespace lt
