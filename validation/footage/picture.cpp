#include "validation/footage/picture.h"

#include "base/parallel.h"

namespace lt {
namespace {

const std::array<float, 256> kLinearOfCode = [] {
    std::array<float, 256> table{};
    for (size_t code = 0; code < table.size(); ++code) table[code] = linearFromSrgb(uint8_t(code));
    return table;
}();

float linearOf(uint8_t code) {
    return kLinearOfCode[code];
}
float linearOf(float value) {
    return value > 0 ? std::min(value, 60000.0f) : 0;  // also for one that is not a number
}

/// The mean of `valueOf(pixel)` over each of `size` equal rectangles of the image.
template <class Value, class Channel>
std::vector<Value> meansOver(const ImageOf<Channel>& image, ivec2 size, const auto& valueOf) {
    const vec2 scale = vec2{image.width, image.height} / vec2{size};
    std::vector<Value> means(size_t(size.x) * size.y, Value{0});
    parallelFor(size_t(size.y), [&](size_t row) {
        const vec2 rows = vec2{row, row + 1} * scale.y;
        std::vector<Value> columns(image.width, Value{0});
        for (int y = int(rows.x); float(y) < rows.y && y < image.height; ++y) {
            const float weight = std::min(float(y + 1), rows.y) - std::max(float(y), rows.x);
            const Channel* pixel = image.at(0, y);
            for (int x = 0; x < image.width; ++x, pixel += 4) columns[x] += valueOf(pixel) * weight;
        }
        for (int column = 0; column < size.x; ++column) {
            const vec2 span = vec2{column, column + 1} * scale.x;
            Value& mean = means[row * size.x + column];
            for (int x = int(span.x); float(x) < span.y && x < image.width; ++x)
                mean += columns[x] * (std::min(float(x + 1), span.y) - std::max(float(x), span.x));
            mean /= scale.x * scale.y;
        }
    });
    return means;
}

constexpr auto kColorOf = [](const auto* pixel) {
    return vec3{linearOf(pixel[0]), linearOf(pixel[1]), linearOf(pixel[2])};
};

}  // namespace

ivec2 Picture::size() const {
    return std::visit([](const auto& image) { return ivec2{image.width, image.height}; }, pixels_);
}

Luma Picture::luma(ivec2 size) const {
    const auto lumaOf = [](const auto* pixel) { return luminance(kColorOf(pixel)); };
    return {size, std::visit([&](const auto& image) { return meansOver<float>(image, size, lumaOf); }, pixels_)};
}

Image Picture::shown(ivec2 size) const {
    if (const auto* codes = std::get_if<Image>(&pixels_); codes && size == this->size()) {
        Image image = *codes;
        for (size_t i = 3; i < image.channels.size(); i += 4) image.channels[i] = 255;
        return image;
    }
    const std::vector<vec3> colors =
        std::visit([&](const auto& image) { return meansOver<vec3>(image, size, kColorOf); }, pixels_);
    Image image{size.x, size.y};
    parallelFor(colors.size(), [&](size_t i) {
        for (int c = 0; c < 4; ++c)
            image.channels[4 * i + c] = c == 3 ? 255 : uint8_t(std::lround(srgbSteps(colors[i][c])));
    });
    return image;
}

Image differenceImage(const Image& first, const Image& second) {
    constexpr float kFullSteps = 32;
    Image image{first.width, first.height};
    for (size_t i = 0; i < image.channels.size(); i += 4) {
        const auto codeOf = [&](const Image& of) {
            return luminance({of.channels[i], of.channels[i + 1], of.channels[i + 2]});
        };
        const float excess = codeOf(first) - codeOf(second);
        const vec3 color = mix(vec3{0.2f * codeOf(first)}, excess > 0 ? vec3{255, 165, 50} : vec3{70, 170, 255},
                               std::min(std::abs(excess) / kFullSteps, 1.0f));
        for (int c = 0; c < 4; ++c) image.channels[i + c] = c == 3 ? 255 : uint8_t(color[c]);
    }
    return image;
}

}  // namespace lt
