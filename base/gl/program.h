#pragma once

#include <array>
#include <string_view>

#include "base/gl/objects.h"

namespace lt::gl {

/// A shader's text, compiled into the program under its path from the project's root.
std::string_view embeddedShader(std::string_view path);

/// Shaders are named by path. `#include "path"` is expanded, once a file, and `#version` is added.
/// The context keeps each program that it has linked, so a second of the same kind costs nothing, and shares the
/// first one's uniforms.
class Program {
public:
    /// `defines` are lines that go before the shader's own.
    explicit Program(const char* compute, std::string_view defines = {});
    Program(std::array<const char*, 2> vertexAndFragment, std::string_view defines = {});

    GLuint id() const { return id_; }
    void use() const { glUseProgram(id()); }
    void set(GLint location, GLuint value) const { glProgramUniform1ui(id(), location, value); }
    void set(GLint location, GLfloat value) const { glProgramUniform1f(id(), location, value); }

    void setVec4(GLint location, const float* values, GLsizei count = 1) const {
        glProgramUniform4fv(id(), location, count, values);
    }
    void setMat4(GLint location, const float* values) const {
        glProgramUniformMatrix4fv(id(), location, 1, GL_FALSE, values);
    }

    /// Runs at least `count` threads, which find themselves with threadIndex() of base/gl/threads.glsl, `depth` times
    /// over in z. Ends with the barrier that readers of storage buffers need.
    void dispatchThreads(size_t count, size_t depth = 1) const;
    /// Runs a thread for each pixel, and ends with the barrier that readers of the image need.
    void dispatchPixels(int width, int height) const;

private:
    void link(const char* label, std::initializer_list<std::pair<GLenum, const char*>> stages,
              std::string_view defines);

    GLuint id_ = 0;
    GLint groupSize_[3] = {1, 1, 1};
};

}  // namespace lt::gl
