// WGL makes a context only for a window, so all offscreen contexts share a hidden one.
#include "base/platform/offscreen_context.h"

#include <array>
#include <future>
#include <thread>

#include "base/platform/windows/win32.h"

#include <GL/gl.h>
#include <GL/wglext.h>

namespace lt::platform {
namespace {

HWND makeHiddenWindow() {
    const WNDCLASSW kind{.style = CS_OWNDC,
                         .lpfnWndProc = DefWindowProcW,
                         .hInstance = GetModuleHandleW(nullptr),
                         .lpszClassName = L"LighttightOffscreen"};
    RegisterClassW(&kind);
    const HWND window =
        CreateWindowW(kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, kind.hInstance, nullptr);
    if (!window) return nullptr;
    const PIXELFORMATDESCRIPTOR format{.nSize = sizeof format,
                                       .nVersion = 1,
                                       .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                       .iPixelType = PFD_TYPE_RGBA,
                                       .cColorBits = 24};
    return SetPixelFormat(GetDC(window), ChoosePixelFormat(GetDC(window), &format), &format) ? window : nullptr;
}

/// Null if there is none. It has a thread of its own, since a program that sends a message to every window waits for
/// each one's answer, and ours would give none during a bake.
HWND hiddenWindow() {
    static const HWND kWindow = [] {
        std::promise<HWND> promise;
        std::future<HWND> window = promise.get_future();
        std::thread{[made = std::move(promise)]() mutable {
            made.set_value(makeHiddenWindow());
            for (MSG message; GetMessageW(&message, nullptr, 0, 0) > 0;) DispatchMessageW(&message);
        }}.detach();
        return window.get();
    }();
    return kWindow;
}

class WglContext : public OffscreenContext {
public:
    explicit WglContext(HGLRC context) : context_{context} {}
    // This also releases it, if it is current.
    ~WglContext() override { wglDeleteContext(context_); }

private:
    HGLRC context_;
};

/// Null if there is none. The function that makes a modern context can be found only through an old one.
HGLRC makeCoreContext(HDC device) {
    const HGLRC old = wglCreateContext(device);
    if (!old) return nullptr;
    const WglContext owner{old};
    if (!wglMakeCurrent(device, old)) return nullptr;
    const auto create =
        reinterpret_cast<PFNWGLCREATECONTEXTATTRIBSARBPROC>(findGlFunction("wglCreateContextAttribsARB"));
    if (!create) return nullptr;
    std::array wanted{WGL_CONTEXT_MAJOR_VERSION_ARB,
                      4,
                      WGL_CONTEXT_MINOR_VERSION_ARB,
                      5,
                      WGL_CONTEXT_PROFILE_MASK_ARB,
                      WGL_CONTEXT_CORE_PROFILE_BIT_ARB,
                      WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB,
                      WGL_LOSE_CONTEXT_ON_RESET_ARB,
                      0};
    if (const HGLRC context = create(device, nullptr, wanted.data())) return context;
    wanted[6] = 0;  // not every driver can tell of a reset
    return create(device, nullptr, wanted.data());
}

}  // namespace

std::unique_ptr<OffscreenContext> OffscreenContext::open() {
    if (!hiddenWindow()) return nullptr;
    const HDC device = GetDC(hiddenWindow());
    const HGLRC made = makeCoreContext(device);
    if (!made) return nullptr;
    auto context = std::make_unique<WglContext>(made);
    return wglMakeCurrent(device, made) ? std::move(context) : nullptr;
}

// The driver gives only what came after OpenGL 1.1.
GlFunction findGlFunction(const char* name) {
    const PROC old = GetProcAddress(GetModuleHandleW(L"opengl32.dll"), name);
    return reinterpret_cast<GlFunction>(old ? old : wglGetProcAddress(name));
}

const char* openGlAdvice() {
    return "install the driver from your GPU's maker";
}

}  // namespace lt::platform
