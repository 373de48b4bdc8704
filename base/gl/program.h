#pragma once

#include <array>
#include <string_view>

#include <string>
#include <vector>
#include "base/gl/objects.h"

namespace lt::gl {

struct ShaderSource {
    std::string text;
    std::vector<std::string> files;  ///< by the numbers under which a compiler's log names them
};

/// Shaders are named by path. `#include "path"` is expanded, once a file, and `#version` is added.
ShaderSource readShader(const std::string& path, std::string_view defines);

/// Where the driver can, it compiles the shader on a thread of its own, for a Program that is made later.
void compileAhead(const char* compute, std::string_view defines);

/// The context keeps each program that it has linked, so a second of the same kind costs nothing, and shares the
/// first one's uniforms.
class Program {
public:
    Program() = default;
    /// `defines` are lines that go before the shader's own.
    explicit Program(const char* compute, std::string_view defines = {});
    Program(std::array<const char*, 2> vertexAndFragment, std::string_view defines = {});

    GLuint id() const { return id_; }
    void use() const { glUseProgram(id()); }

    /// Each sets a uniform by its name in the shader.
    void set(const char* name, GLuint value) const { glProgramUniform1ui(id(), locationOf(name), value); }
    void set(const char* name, GLfloat value) const { glProgramUniform1f(id(), locationOf(name), value); }
    void set(const char* name, bool value) const { set(name, GLuint{value}); }
    void setVec3(const char* name, const float* values) const {
        glProgramUniform3fv(id(), locationOf(name), 1, values);
    }
    void setVec4(const char* name, const float* values) const {
        glProgramUniform4fv(id(), locationOf(name), 1, values);
    }
    void setMat4(const char* name, const float* values) const {
        glProgramUniformMatrix4fv(id(), locationOf(name), 1, GL_FALSE, values);
    }

    /// Runs at least `count` threads, which find themselves with threadIndex() of base/gl/threads.glsl, `depth` times
    /// over in z. Ends with the barrier that readers of storage buffers need.
    void dispatchThreads(size_t count, size_t depth = 1) const;
    /// Runs a thread for each pixel, which finds itself with threadPixel() of base/gl/pixels.glsl. Ends with the
    /// barrier that readers of the image need.
    void dispatchPixels(int width, int height) const;

private:
    GLint locationOf(const char* uniform) const;

    GLuint id_ = 0;
    GLint groupSize_[3] = {1, 1, 1};
};

}  // namespace lt::gl
