#pragma once

#include "base/image.h"
#include "scene/material.h"

namespace lt {

/// The linear luminance of a picture.
struct Luma {
    ivec2 size{0};
    std::vector<float> values;

    Luma() = default;
    Luma(ivec2 across, std::vector<float> all) : size{across}, values{std::move(all)} {}
    explicit Luma(const FloatImage& image) : size{image.width, image.height}, values(image.channels.size() / 4) {
        for (size_t i = 0; i < values.size(); ++i) {
            const float value =
                luminance({image.channels[4 * i], image.channels[4 * i + 1], image.channels[4 * i + 2]});
            values[i] = std::isfinite(value) ? value : 0;
        }
    }

    float at(ivec2 pixel) const {
        pixel = clamp(pixel, ivec2{0}, size - 1);
        return values[size_t(pixel.y) * size.x + pixel.x];
    }
    /// Bilinear; whole numbers are pixels' centres.
    float sample(vec2 point) const {
        const ivec2 low{floor(point)};
        const vec2 t = fract(point);
        return glm::mix(glm::mix(at(low), at(low + ivec2{1, 0}), t.x),
                        glm::mix(at(low + ivec2{0, 1}), at(low + 1), t.x), t.y);
    }
    float mean() const {
        double sum = 0;
        for (const float value : values) sum += value;
        return float(sum / double(values.size()));
    }
};

}  // namespace lt
