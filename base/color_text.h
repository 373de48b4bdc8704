#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace lt {

/// The linear RGB of three numbers from 0 to 100, such as "1, 0.5, 0.2", or of an sRGB code, such as "#ffbc7c".
std::optional<std::array<float, 3>> parseColor(std::string_view text);

}  // namespace lt
