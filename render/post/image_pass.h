#pragma once

#include "base/gl/program.h"
#include "geometry/geometry.h"

namespace lt {

/// A kernel of image_pass.glsl, which computes each pixel of a target from some textures .
class ImagePass {
public:
    explicit ImagePass(const char* shader, const char* defines = "") : program_{shader, defines} {}

    const gl::Program& program() const { return program_; }

    void run(const gl::Texture& target, std::initializer_list<const gl::Texture*> sources) const {
        GLuint unit = 0;
        for (const gl::Texture* source : sources) source->bind(unit++);

        target.bindImage(0, GL_WRITE_ONLY);
        program_.dispatchPixels(target.width(), target.height());
    }

private:
    gl::Program program_;
};

}  // namespace lt
