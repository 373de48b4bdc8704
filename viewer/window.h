#pragma once

#include <imgui.h>

#include <bit>
#include <filesystem>
#include <vector>

#include "base/gl/objects.h"
#include "geometry/geometry.h"

struct GLFWwindow;

namespace lt::viewer {

struct KeyPress {
    int key;      ///< one of GLFW's, which go by position
    char letter;  ///< in the user's layout, in lower case, or 0
    bool control, shift;
};

/// A GLFW window with an OpenGL 4.5 context and Dear ImGui in it. Throws MachineError.
class Window {
public:
    explicit Window(ivec2 size);
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// Gathers input, waiting up to `patience` seconds for some.
    void beginFrame(double patience);
    void endFrame();

    /// As the constructor takes it.
    ivec2 size() const;
    void setTitle(const std::string& title);
    /// Hides the pointer, and lets it move without end.
    void capturePointer(bool captured);
    /// Takes one of GLFW's keys.
    bool isHeld(int key) const;

    std::vector<KeyPress> pressedKeys;  ///< in this frame
    bool wasAskedToClose = false;
    std::vector<std::filesystem::path> droppedFiles;
    vec2 pointerMotion{0};

private:
    float pixelsAUnit() const;
    /// Of what the program draws, in the window's units.
    float contentScale() const;
    void followScale();

    int promptFrames_ = 0;
    GLFWwindow* window_ = nullptr;
    vec2 scales_{0};  ///< of the style, and pixelsAUnit()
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
