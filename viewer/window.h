#pragma once

#include <imgui.h>

#include <bit>
#include <filesystem>
#include <vector>

#include "base/gl/objects.h"
#include "lsao/geometry.h"

struct GLFWwindow;

namespace lt::viewer {

/// A GLFW window with an OpenGL 4.5 context and Dear ImGui in it. Throws MachineError.
class Window {
public:
    explicit Window(ivec2 size);
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// Gathers input, waiting a little for some if `idle`. False once the window is to close.
    bool beginFrame(bool idle);
    void endFrame();

    void setTitle(const std::string& title);
    /// Hides the pointer, and lets it move without end.
    void capturePointer(bool captured);
    /// Takes one of GLFW's keys.
    bool isHeld(int key) const;

    std::vector<int> pressedKeys;  ///< in this frame
    std::vector<std::filesystem::path> droppedFiles;
    vec2 pointerMotion{0};

private:
    void setUpStyle();

    GLFWwindow* window_ = nullptr;
    bool captured_ = false;
    glm::dvec2 pointer_{0};
};

/// ImTextureID is a pointer in some versions of Dear ImGui and a number in others.
inline ImTextureID textureId(const gl::Texture& texture) {
    return std::bit_cast<ImTextureID>(uintptr_t{texture.id()});
}

inline ImVec2 im(vec2 v) {
    return {v.x, v.y};
}

}  // namespace lt::viewer
