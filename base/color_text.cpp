#include "base/color_text.h"

#include <charconv>

#include "base/image.h"
#include "base/text.h"

namespace lt {

std::optional<std::array<float, 3>> parseColor(std::string_view text) {
    constexpr float kMax = 100;
    std::array<float, 3> color{};
    if (text.starts_with('#')) {
        uint32_t code = 0;
        const char* last = text.data() + text.size();
        if (text.size() != 7 || std::from_chars(text.data() + 1, last, code, 16).ptr != last) return {};
        for (int c = 0; c < 3; ++c) color[c] = linearFromSrgb(uint8_t(code >> (16 - 8 * c)));
        return color;
    }
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    const std::vector<std::string> numbers = splitList(std::string{text});
    if (numbers.size() != color.size()) return {};
    for (size_t c = 0; c < color.size(); ++c) {
        const char* last = numbers[c].data() + numbers[c].size();
        const auto [end, error] = std::from_chars(numbers[c].data(), last, color[c]);
        if (error != std::errc{} || end != last || !(color[c] >= 0 && color[c] <= kMax)) return {};
    }
    return color;
}

}  // namespace lt
