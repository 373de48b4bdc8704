#include "base/gl/context.h"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace lt::gl {
namespace {

thread_local bool threadHasContext = false;

constexpr const char* kNoOpenGl =
    "OpenGL 4.5 is not available; install your GPU's driver, or Mesa's llvmpipe (libegl-mesa0 and libgl1-mesa-dri)";

MachineError lostContext(const char* during) {
    return MachineError{
        fmt::format("the GPU was reset while {}, and the OpenGL context is lost; start Lighttight again", during)};
}

std::vector<EGLDeviceEXT> devicesGpusFirst() {
    const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto ask = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
    std::vector<EGLDeviceEXT> devices(32);
    EGLint count = 0;
    if (!list || !ask || !list(EGLint(devices.size()), devices.data(), &count)) return {};
    devices.resize(count);
    std::ranges::stable_partition(devices, [&](EGLDeviceEXT device) {
        const char* extensions = ask(device, EGL_EXTENSIONS);
        return !extensions || std::string_view{extensions}.find("EGL_MESA_device_software") == std::string_view::npos;
    });
    return devices;
}

}  // namespace

HeadlessContext::HeadlessContext() {
    programsOfContext();  // made first, so that it outlives a context that ends with its thread

    for (EGLDeviceEXT device : devicesGpusFirst())
        if (open(device)) {
            loadFunctions(eglGetProcAddress);
            return;
        }
    throw MachineError{kNoOpenGl};
}

bool HeadlessContext::open(void* device) {
    display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (!display_ || !eglInitialize(display_, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
    for (const EGLint onReset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {  // not every driver can tell
        const std::array<EGLint, 9> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                           4,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           5,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                           onReset,
                                           EGL_NONE};
        context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
        if (context_) break;
    }
    if (!context_) return false;
    if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) return true;
    eglDestroyContext(display_, context_);
    return false;
}

// The display stays initialised: other threads' contexts share it.
HeadlessContext::~HeadlessContext() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
    forgetContext();
}

void loadFunctions(ProcAddress (*find)(const char*)) {
    // Once: libglvnd's entry points serve every context, and another thread may be calling them.
    static std::once_flag loaded;
    std::call_once(loaded, [&] {
        if (gladLoadGL(find) < GLAD_MAKE_VERSION(4, 5)) throw MachineError{kNoOpenGl};
    });
    threadHasContext = true;
}

bool hasContext() {
    return threadHasContext;
}

void forgetContext() {
    threadHasContext = false;
    programsOfContext().clear();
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
