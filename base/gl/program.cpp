#include "base/gl/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/assert.h"
#include "base/files.h"
#include "base/gl/context.h"

namespace lt::gl {
namespace {

/// `files` gives each file the number under which the driver's log names it.
void expand(const std::string& path, std::vector<std::string>& files, std::string& source) {
    if (std::ranges::find(files, path) != files.end()) return;
    const size_t file = files.size();
    files.push_back(path);
    source += fmt::format("#line 1 {}\n", file);
    std::string_view text = embeddedFile(path);
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        constexpr std::string_view kInclude = "#include \"";
        if (line.starts_with(kInclude)) {
            expand(std::string{line.substr(kInclude.size(), line.rfind('"') - kInclude.size())}, files, source);
            source += fmt::format("#line {} {}\n", number + 1, file);
        } else {
            source.append(line).append("\n");
        }
    }
}

GLuint groups(size_t threads, GLint groupSize) {
    return GLuint((threads + groupSize - 1) / groupSize);
}

using Stages = std::initializer_list<std::pair<GLenum, const char*>>;

/// The context's program of that kind. The driver may still be compiling it, and it may have failed.
GLuint startProgram(const char* label, Stages stages, std::string_view defines) {
    GLuint& program = programsOfContext()[fmt::format("{} {}", label, defines)];
    if (program != 0) return program;
    program = glCreateProgram();
    glObjectLabel(GL_PROGRAM, program, -1, label);
    for (const auto& [stage, path] : stages) {
        const std::string source = readShader(path, defines).text;
        const char* text = source.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    return program;
}

/// What its shaders and the linker have said.
std::string logOf(GLuint program) {
    std::array<char, 4096> log{};
    std::array<GLuint, 2> shaders{};
    GLsizei count = 0;
    glGetAttachedShaders(program, shaders.size(), &count, shaders.data());
    std::string all;
    for (GLsizei i = 0; i < count; ++i) {
        glGetShaderInfoLog(shaders.at(i), log.size(), nullptr, log.data());
        all += log.data();
    }
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    return all + log.data();
}

GLuint linkProgram(const char* label, Stages stages, std::string_view defines) {
    const GLuint program = startProgram(label, stages, defines);
    GLint isLinked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &isLinked);
    if (isLinked) return program;
    checkErrors("compiling a shader");
    std::vector<std::string> files;
    for (const auto& [stage, path] : stages)
        files.push_back(fmt::format("{}", fmt::join(readShader(path, defines).files, ", ")));
    throw std::logic_error{
        fmt::format("{} cannot compile {}: {}", rendererName(), fmt::join(files, "; "), logOf(program))};
}

}  // namespace

ShaderSource readShader(const std::string& path, std::string_view defines) {
    ShaderSource shader{fmt::format("#version 450 core\n{}\n", defines)};
    expand(path, shader.files, shader.text);
    return shader;
}

void compileAhead(const char* compute, std::string_view defines) {
    if (!GLAD_GL_ARB_parallel_shader_compile || isSoftwareRenderer()) return;
    startProgram(compute, {{GL_COMPUTE_SHADER, compute}}, defines);
}

Program::Program(const char* compute, std::string_view defines)
    : id_{linkProgram(compute, {{GL_COMPUTE_SHADER, compute}}, defines)} {
    glGetProgramiv(id(), GL_COMPUTE_WORK_GROUP_SIZE, groupSize_);
}

Program::Program(std::array<const char*, 2> vertexAndFragment, std::string_view defines) {
    const auto [vertex, fragment] = vertexAndFragment;
    id_ = linkProgram(fragment, {{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}, defines);
}

GLint Program::locationOf(const char* uniform) const {
    const GLint location = glGetUniformLocation(id(), uniform);
    LT_ASSERT(location >= 0);
    return location;
}

void Program::dispatchThreads(size_t count, size_t depth) const {
    if (count == 0 || depth == 0) return;
    const GLuint all = groups(count, groupSize_[0]);
    const GLuint rows = groups(all, 65535);
    use();
    glDispatchCompute(groups(all, GLint(rows)), rows, GLuint(depth));
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Program::dispatchPixels(int width, int height) const {
    // A driver may reset a GPU that spends 2 s on one dispatch, so each has about the pixels of a 1080p frame.
    constexpr int kPixelsABand = 1 << 21;
    const int rows = std::max(kPixelsABand / std::max(width, 1) / groupSize_[1], 1) * groupSize_[1];
    use();
    for (int first = 0; first < height; first += rows) {
        if (first > 0) glFlush();
        set("firstRow", GLuint(first));
        glDispatchCompute(groups(width, groupSize_[0]), groups(std::min(rows, height - first), groupSize_[1]), 1);
    }
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
}

}  // namespace lt::gl
