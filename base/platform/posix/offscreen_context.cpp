// EGL's device platform needs no display. The library is loaded when it is first wanted, so that the commands which
// draw nothing run on a machine that lacks it.
#include "base/platform/offscreen_context.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace lt::platform {
namespace {

struct Egl {
    template <class Function>
    Function find(const char* name) {
        const GlFunction function = findGlFunction(name);
        isWhole = isWhole && function != nullptr;
        return reinterpret_cast<Function>(function);
    }

    bool isWhole = true;
    PFNEGLQUERYDEVICESEXTPROC queryDevices = find<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC queryDeviceString = find<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
    PFNEGLGETPLATFORMDISPLAYPROC getPlatformDisplay = find<PFNEGLGETPLATFORMDISPLAYPROC>("eglGetPlatformDisplay");
    PFNEGLINITIALIZEPROC initialize = find<PFNEGLINITIALIZEPROC>("eglInitialize");
    PFNEGLBINDAPIPROC bindApi = find<PFNEGLBINDAPIPROC>("eglBindAPI");
    PFNEGLCREATECONTEXTPROC createContext = find<PFNEGLCREATECONTEXTPROC>("eglCreateContext");
    PFNEGLMAKECURRENTPROC makeCurrent = find<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
    PFNEGLDESTROYCONTEXTPROC destroyContext = find<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext");
};

const Egl& egl() {
    static const Egl kFunctions;
    return kFunctions;
}

std::vector<EGLDeviceEXT> devicesGpusFirst() {
    std::vector<EGLDeviceEXT> devices(32);
    EGLint count = 0;
    if (!egl().isWhole || !egl().queryDevices(EGLint(devices.size()), devices.data(), &count)) return {};
    devices.resize(count);
    std::ranges::stable_partition(devices, [&](EGLDeviceEXT device) {
        const char* extensions = egl().queryDeviceString(device, EGL_EXTENSIONS);
        return !extensions || std::string_view{extensions}.find("EGL_MESA_device_software") == std::string_view::npos;
    });
    return devices;
}

class EglContext : public OffscreenContext {
public:
    // The display stays initialised: other threads' contexts share it.
    ~EglContext() override {
        if (isCurrent_) egl().makeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        if (context_) egl().destroyContext(display_, context_);
    }

    bool openOn(EGLDeviceEXT device) {
        display_ = egl().getPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
        if (!display_ || !egl().initialize(display_, nullptr, nullptr) || !egl().bindApi(EGL_OPENGL_API)) return false;
        // Not every driver can tell of a reset.
        for (const EGLint onReset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
            const std::array<EGLint, 9> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                               4,
                                               EGL_CONTEXT_MINOR_VERSION,
                                               5,
                                               EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                               EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                               EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                               onReset,
                                               EGL_NONE};
            context_ = egl().createContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
            if (context_) break;
        }
        isCurrent_ = context_ && egl().makeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
        return isCurrent_;
    }

private:
    EGLDisplay display_ = nullptr;
    EGLContext context_ = nullptr;
    bool isCurrent_ = false;
};

}  // namespace

std::unique_ptr<OffscreenContext> OffscreenContext::open() {
    for (EGLDeviceEXT device : devicesGpusFirst())
        if (auto context = std::make_unique<EglContext>(); context->openOn(device)) return context;
    return nullptr;
}

GlFunction findGlFunction(const char* name) {
    static void* const kLibrary = dlopen("libEGL.so.1", RTLD_LAZY);
    static const auto kFind =
        reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(kLibrary ? dlsym(kLibrary, "eglGetProcAddress") : nullptr);
    return kFind ? kFind(name) : nullptr;
}

const char* openGlAdvice() {
    return "install your GPU's driver, or Mesa's llvmpipe (libegl1, libegl-mesa0 and libgl1-mesa-dri)";
}

}  // namespace lt::platform
