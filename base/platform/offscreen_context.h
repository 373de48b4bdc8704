#pragma once

#include <memory>

namespace lt::platform {

/// An OpenGL 4.5 core context that shows no window. It is current on the thread that made it for as long as it lives.
class OffscreenContext {
public:
    /// Null if there is none to be had. Where the system gives a choice, a GPU is taken before a software renderer.
    static std::unique_ptr<OffscreenContext> open();
    virtual ~OffscreenContext() = default;
};

using GlFunction = void (*)();
/// For the current offscreen context. Null if it has no such function.
GlFunction findGlFunction(const char* name);

/// What a user of this system should do who has no OpenGL 4.5.
const char* openGlAdvice();

}  // namespace lt::platform
