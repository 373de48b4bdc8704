#pragma once

#include <array>

#include "base/gl/objects.h"

namespace lt {

/// While it lives, what is drawn multiplies the filter of filters.glsl that is bound, which it clears first. Depths are
/// tested and left as they are.
class FilterPass {
public:
    FilterPass() {
        const std::array<float, 4> clear{1, 1, 1, 1};
        glClearBufferfv(GL_COLOR, 0, clear.data());
        glDepthMask(GL_FALSE);
        glEnable(GL_BLEND);
        glBlendEquationSeparate(GL_FUNC_ADD, GL_MIN);
        glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    }
    FilterPass(const FilterPass&) = delete;
    FilterPass& operator=(const FilterPass&) = delete;
    ~FilterPass() {
        glBlendFunc(GL_ONE, GL_ZERO);
        glBlendEquation(GL_FUNC_ADD);
        glDisable(GL_BLEND);
        glDepthMask(GL_TRUE);
    }
};

}  // namespace lt
