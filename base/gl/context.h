#pragma once

#include <map>
#include <string>

#include "base/platform/offscreen_context.h"

namespace lt::gl {

/// An offscreen context with its functions loaded. It is current on the thread that made it for as long as it lives.
/// Throws MachineError.
class HeadlessContext {
public:
    HeadlessContext();
    ~HeadlessContext();
    HeadlessContext(const HeadlessContext&) = delete;
    HeadlessContext& operator=(const HeadlessContext&) = delete;

private:
    std::unique_ptr<platform::OffscreenContext> context_;
};

using ProcAddress = void (*)();

/// Loads OpenGL's functions for the context that has just been made current. Throws MachineError below 4.5.
void loadFunctions(ProcAddress (*find)(const char*));

/// Whether this thread has a context, a window's or a headless one.
bool hasContext();
void forgetContext();
/// By their shaders and defines. They go with the context.
std::map<std::string, unsigned>& programsOfContext();

std::string rendererName();
bool isSoftwareRenderer();
/// Whether to run the code that only pays on a GPU: the sweep's lanes, the depth pre-pass and anisotropic filtering.
/// With the variable LIGHTTIGHT_GPU_PATHS set, a software renderer runs it too, so that it can be tested anywhere.
bool takesGpuPaths();

/// `name` is such as GL_MAX_TEXTURE_SIZE.
size_t limitOf(unsigned name);
/// Throws MachineError if the limit is under what is needed. `what` is the thing that it counts.
void requireLimit(unsigned name, size_t needed, const char* what);

/// Throws MachineError if the GPU has been reset, after which nothing that OpenGL gives can be trusted.
void checkContext(const char* during);
/// Throws MachineError also if OpenGL ran out of memory, and std::logic_error for any other error: those are ours.
void checkErrors(const char* during);

}  // namespace lt::gl
