#pragma once

#include <string_view>

#include "base/gl/objects.h"

namespace lt::gl {

/// A shader's text, compiled into the program under its path from the project's root.
std::string_view embeddedShader(std::string_view path);

/// Shaders are named by path. `#include "path"` is expanded, once a file, and `#version` is added.
class Program : public Object {
public:
    explicit Program(const char* compute);
    Program(const char* vertex, const char* fragment);

    void use() const { glUseProgram(id()); }
    void set(GLint location, GLuint value) const { glProgramUniform1ui(id(), location, value); }
    void set(GLint location, GLfloat value) const { glProgramUniform1f(id(), location, value); }

    /// Runs at least `count` threads, which find themselves with threadIndex() of base/gl/threads.glsl, `depth` times
    /// over in z. Ends with the barrier that readers of storage buffers need.
    void dispatchThreads(size_t count, size_t depth = 1) const;
    /// Runs a thread for each pixel, and ends with the barrier that readers of the image need.
    void dispatchPixels(int width, int height) const;

private:
    void link(const char* label, std::initializer_list<std::pair<GLenum, const char*>> stages);

    GLint groupSize_[3] = {1, 1, 1};
};

}  // namespace lt::gl
