#pragma once

#include <variant>

#include "validation/timing/luma.h"

namespace lt {

/// A frame of a capture, in sRGB codes or in linear light.
class Picture {
public:
    explicit Picture(Image codes) : pixels_{std::move(codes)} {}
    explicit Picture(FloatImage linear) : pixels_{std::move(linear)} {}

    ivec2 size() const;
    /// At a size no greater than its own. Each pixel is the mean light over its area, which a blur leaves as it is.
    Luma luma(ivec2 size) const;
    /// In sRGB, at any size.
    Image shown(ivec2 size) const;

private:
    std::variant<Image, FloatImage> pixels_;
};

/// Orange where the first is brighter and blue where it is darker, over a dim copy of it. They have one size.
Image differenceImage(const Image& first, const Image& second);

}  // namespace lt
