#include "viewer/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <fmt/core.h>

#include "base/error.h"
#include "base/files.h"
#include "base/gl/context.h"
#include "base/progress.h"
#include "viewer/widgets/widget_map.h"

namespace lt::viewer {
namespace {

[[noreturn]] void refuse(const char* problem) {
    const char* cause = nullptr;
    glfwGetError(&cause);
    const std::string message =
        fmt::format("{} ({}); 'lighttight render' needs no window", problem, cause ? cause : "no cause given");
    glfwTerminate();
    throw MachineError{message};
}

Window& ownerOf(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

}  // namespace

Window::Window(ivec2 size) {
    if (!glfwInit()) refuse("there is no display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    for (const int onReset : {GLFW_LOSE_CONTEXT_ON_RESET, GLFW_NO_ROBUSTNESS}) {  // not every driver can tell
        glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, onReset);
        window_ = glfwCreateWindow(size.x, size.y, "Lighttight", nullptr, nullptr);
        if (window_) break;
    }
    if (!window_) refuse("the display has no OpenGL 4.5");
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
    gl::loadFunctions(glfwGetProcAddress);

    glfwSetWindowUserPointer(window_, this);
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int code, int action, int modifiers) {
        if (action != GLFW_PRESS) return;
        const char* name = glfwGetKeyName(key, code);
        const bool isLatin = name != nullptr && name[0] >= 'a' && name[0] <= 'z';
        const int byPosition = key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? key - GLFW_KEY_A + 'a' : 0;
        ownerOf(window).pressedKeys.push_back({key, char(isLatin ? name[0] : byPosition),
                                               (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0});
    });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
        ownerOf(window).droppedFiles.assign(paths, paths + count);
    });
    glfwSetInputMode(window_, GLFW_STICKY_KEYS, GLFW_TRUE);  // a slow frame must not lose a short press

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    followScale();
    ImGui_ImplGlfw_InitForOpenGL(window_, true);
    ImGui_ImplOpenGL3_Init("#version 450");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
    gl::forgetContext();
}

// On X11 a window is measured in pixels, and the program scales its text. On Wayland it is measured in units that are
// scaled already, and its framebuffer is larger.
float Window::pixelsAUnit() const {
    ivec2 widths;
    glfwGetFramebufferSize(window_, &widths.x, nullptr);
    glfwGetWindowSize(window_, &widths.y, nullptr);
    return std::max(float(widths.x) / float(std::max(widths.y, 1)), 1.0f);
}

float Window::contentScale() const {
    float scale = 1;
    glfwGetWindowContentScale(window_, &scale, nullptr);
    return std::max(scale / pixelsAUnit(), 1.0f);
}

ivec2 Window::size() const {
    ivec2 size;
    glfwGetWindowSize(window_, &size.x, &size.y);
    return vec2{size} / contentScale();
}

// A tall window on a display that reports no scale counts as HiDPI too.
void Window::followScale() {
    const float scale = std::max(contentScale(), std::floor(float(size().y) * contentScale() / 1000));
    const vec2 scales{scale, pixelsAUnit()};
    if (std::exchange(scales_, scales) == scales) return;
    // Only the font's texture is made anew. ImGui 1.86 keeps its buffers' sizes when it destroys them, and then draws
    // from the empty new ones.
    ImGuiIO& io = ImGui::GetIO();
    const bool hadTexture = io.Fonts->TexID != ImTextureID{};
    if (hadTexture) ImGui_ImplOpenGL3_DestroyFontsTexture();
    io.Fonts->Clear();
    static constexpr std::array<ImWchar, 9> kLatinGreekCyrillic{0x20,   0x24f,  0x370,  0x52f, 0x1e00,
                                                                0x1eff, 0x2000, 0x2027, 0};
    const std::filesystem::path font = assetPath(LIGHTTIGHT_FONT);  // the system's has an absolute path
    if (std::error_code unreadable; exists(font, unreadable)) {
        io.Fonts->AddFontFromFileTTF(font.string().c_str(), 15 * scale * scales.y, nullptr, kLatinGreekCyrillic.data());
        io.FontGlobalScale = 1 / scales.y;
    }
    if (hadTexture) ImGui_ImplOpenGL3_CreateFontsTexture();

    ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle{};
    style.WindowRounding = style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.TabRounding = 4;
    style.WindowPadding = {10, 8};
    style.ItemSpacing = {8, 6};
    style.GrabMinSize = 5;
    style.ScaleAllSizes(scale);
    const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImVec4 color) {
        for (const ImGuiCol part : parts) style.Colors[part] = color;
    };
    style.PopupBorderSize = 1;
    paint({ImGuiCol_ModalWindowDimBg}, {0, 0, 0, 0.5f});
    paint({ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_MenuBarBg}, {0.09f, 0.095f, 0.11f, 1});
    paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Tab, ImGuiCol_TableHeaderBg, ImGuiCol_TitleBgActive},
          {0.18f, 0.19f, 0.225f, 1});
    paint({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered},
          {0.28f, 0.29f, 0.34f, 1});
    paint({ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TabActive},
          {0.42f, 0.33f, 0.15f, 1});
    paint({ImGuiCol_Header}, {0.3f, 0.245f, 0.13f, 1});
    paint({ImGuiCol_CheckMark, ImGuiCol_PlotLines}, {0.95f, 0.74f, 0.3f, 1});
    paint({ImGuiCol_PlotHistogram}, {0.6f, 0.46f, 0.19f, 1});
    // A knob passes behind its slider's digits, so it is thin, and dark enough for white to stand out against it.
    paint({ImGuiCol_SliderGrab}, {0.46f, 0.35f, 0.13f, 1});
    paint({ImGuiCol_SliderGrabActive}, {0.16f, 0.12f, 0.04f, 1});
    paint({ImGuiCol_TextDisabled}, {0.6f, 0.62f, 0.68f, 1});
}

void Window::beginFrame(double patience) {
    pressedKeys.clear();
    droppedFiles.clear();
    // ImGui takes a few frames to show all that an event does, so those come with no wait.
    constexpr int kFramesAnEvent = 3;
    const Stopwatch waited;
    const bool waits = patience > 0 && promptFrames_ == 0;
    if (waits)
        glfwWaitEventsTimeout(patience);
    else
        glfwPollEvents();
    promptFrames_ = waits && waited.seconds() < patience ? kFramesAnEvent : std::max(promptFrames_ - 1, 0);
    wasAskedToClose = glfwWindowShouldClose(window_) != 0;
    glfwSetWindowShouldClose(window_, GLFW_FALSE);
    followScale();
    glm::dvec2 pointer;
    glfwGetCursorPos(window_, &pointer.x, &pointer.y);
    pointerMotion = captured_ ? pointer - pointer_ : glm::dvec2{0};
    pointer_ = pointer;
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void Window::endFrame() {
    ImGui::Render();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(window_);
    gl::checkContext("drawing the window");
    writeWidgetMap();
}

void Window::setTitle(const std::string& title) {
    glfwSetWindowTitle(window_, title.c_str());
}

void Window::capturePointer(bool captured) {
    if (std::exchange(captured_, captured) == captured) return;
    glfwSetInputMode(window_, GLFW_CURSOR, captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    glfwGetCursorPos(window_, &pointer_.x, &pointer_.y);
}

bool Window::isHeld(int key) const {
    return glfwGetKey(window_, key) == GLFW_PRESS;
}

}  // namespace lt::viewer
