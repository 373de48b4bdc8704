#include "base/gl/context.h"

#include <glad/gl.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "base/gl/transfers.h"
#include "base/text.h"

namespace lt::gl {
namespace {

thread_local bool threadHasContext = false;

MachineError noOpenGl() {
    return MachineError{std::string{"OpenGL 4.5 is not available; "} + platform::openGlAdvice()};
}

MachineError lostContext(const char* during) {
    return MachineError{
        fmt::format("the GPU was reset while {}, and the OpenGL context is lost; start Lighttight again", during)};
}

}  // namespace

HeadlessContext::HeadlessContext() {
    programsOfContext();  // made first, so that it outlives a context that ends with its thread

    context_ = platform::OffscreenContext::open();
    if (!context_) throw noOpenGl();
    loadFunctions(platform::findGlFunction);
}

HeadlessContext::~HeadlessContext() {
    forgetContext();
}

void loadFunctions(ProcAddress (*find)(const char*)) {
    // Once: the driver's entry points serve every context, and another thread may be calling them.
    static std::once_flag loaded;
    std::call_once(loaded, [&] {
        if (gladLoadGL(find) < GLAD_MAKE_VERSION(4, 5)) throw noOpenGl();
    });
    threadHasContext = true;
    constexpr GLuint kAsManyAsSuit = ~0u;
    if (GLAD_GL_ARB_parallel_shader_compile && !isSoftwareRenderer()) glMaxShaderCompilerThreadsARB(kAsManyAsSuit);
}

bool hasContext() {
    return threadHasContext;
}

void forgetContext() {
    threadHasContext = false;
    programsOfContext().clear();
    forgetTransfers();
}

std::map<std::string, unsigned>& programsOfContext() {
    thread_local std::map<std::string, unsigned> programs;
    return programs;
}

std::string rendererName() {
    const GLubyte* name = glGetString(GL_RENDERER);
    return name ? reinterpret_cast<const char*>(name) : "OpenGL";  // a lost context has no name
}

bool isSoftwareRenderer() {
    // Zink, VirGL and Direct3D 12 put the name of what they run on in brackets after their own.
    const std::string name = lowerCase(rendererName());
    return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "lavapipe", "swiftshader", "basic render driver"},
                               [&](const char* word) { return name.find(word) != std::string::npos; });
}

bool takesGpuPaths() {
    return !isSoftwareRenderer() || std::getenv("LIGHTTIGHT_GPU_PATHS") != nullptr;
}

size_t limitOf(unsigned name) {
    GLint64 value = 0;
    glGetInteger64v(name, &value);
    return size_t(value);
}

void requireLimit(unsigned name, size_t needed, const char* what) {
    if (limitOf(name) >= needed) return;
    checkContext("asking for its limits");
    throw MachineError{fmt::format("{} allows {} {}, and this needs {}", rendererName(), limitOf(name), what, needed)};
}

void checkContext(const char* during) {
    if (glGetGraphicsResetStatus() != GL_NO_ERROR) throw lostContext(during);
}

void checkErrors(const char* during) {
    checkContext(during);
    const GLenum error = glGetError();
    if (error == GL_CONTEXT_LOST) throw lostContext(during);
    if (error == GL_OUT_OF_MEMORY) throw MachineError{fmt::format("the GPU ran out of memory while {}", during)};
    if (error != GL_NO_ERROR) throw std::logic_error{fmt::format("OpenGL error {:#x} while {}", error, during)};
}

}  // namespace lt::gl
