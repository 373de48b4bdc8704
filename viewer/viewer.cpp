#include "viewer/viewer.h"

#include <fmt/core.h>

#include "base/text.h"
#include "viewer/controls.h"

namespace lt::viewer {
namespace {

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                    ImGuiWindowFlags_NoBringToFrontOnFocus;

void drawSidePanel(Ui& ui, vec2 size) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(im(size));
    ImGui::Begin("panel", nullptr, kFixed);
    if (ImGui::BeginTabBar("tabs")) {
        for (const auto& [title, draw] : {std::pair{"Light", &drawLightPanel},
                                          {"Motion", &drawMotionPanel},
                                          {"Leaks", &drawLeaksPanel},
                                          {"Settings", &drawSettingsPanel}}) {
            const bool wanted = draw == &drawLeaksPanel && std::exchange(ui.goesToLeaks, false);
            if (!ImGui::BeginTabItem(title, nullptr, wanted ? ImGuiTabItemFlags_SetSelected : 0)) continue;
            ImGui::BeginChild("body");
            ImGui::PushItemWidth(0.56f * size.x);
            draw(ui);
            ImGui::PopItemWidth();
            ImGui::EndChild();
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }
    ImGui::End();
}

void drawStatusBar(Ui& ui, vec2 corner, vec2 size) {
    ImGui::SetNextWindowPos(im(corner));
    ImGui::SetNextWindowSize(im(size));
    ImGui::Begin("status", nullptr, kFixed | ImGuiWindowFlags_NoScrollbar);
    if (const auto [stage, fraction] = ui.bench.progress(); !stage.empty()) {
        ImGui::ProgressBar(fraction, {16 * ImGui::GetFontSize(), 0},
                           fmt::format("{} {:.0f}%", stage, 100 * fraction).c_str());
        ImGui::SameLine();
    }
    ImGui::AlignTextToFramePadding();
    const AreaMap& map = *ui.level().areas;
    const vec3 eye = ui.viewport.camera().position;
    const dvec3 at = dvec3{eye} + ui.level().scene->origin;
    if (ui.bench.message.empty()) {
        ImGui::TextUnformatted(
            printable(fmt::format("{}   {:.1f}, {:.1f}, {:.1f}", map.name(map.placeAt(eye).area), at.x, at.y, at.z))
                .c_str());
        ImGui::SameLine();
        ImGui::TextDisabled("   %s   F1 lists the keys.", ui.viewport.lane().player.cameraName().empty()
                                                              ? "Hold the right button to look, WASD to move."
                                                              : "Any key takes the camera over.");
    } else {
        if (ImGui::Button("OK")) ui.bench.message.clear();
        ImGui::SameLine();
        ImGui::TextColored({1, 0.75f, 0.3f, 1}, "%s", printable(ui.bench.message).c_str());
        tooltip(ui.bench.message);
    }
    ImGui::End();
}

/// One lane fills the space. Two lie side by side, with their difference under them.
void drawPictures(Ui& ui, vec2 corner, vec2 size) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const auto place = [&](const gl::Texture& texture, vec2 at, bool bottomUp, const std::string& caption) {
        if (texture.id() != 0)
            list.AddImage(textureId(texture), im(at), im(at + size), {0, float(bottomUp)}, {1, float(!bottomUp)});
        if (caption.empty()) return;
        const ImVec2 extent = ImGui::CalcTextSize(caption.c_str());
        list.AddRectFilled(im(at), im(at + vec2{extent.x, extent.y} + 12.0f), IM_COL32(15, 16, 20, 200));
        list.AddText(im(at + 6.0f), IM_COL32_WHITE, caption.c_str());
    };
    const auto rateOf = [](const Lane& lane) { return lane.rate ? lane.rate->name() : "the display's rate"; };
    const Lane& first = ui.viewport.lane();
    const Lane* second = ui.viewport.secondLane();
    place(first.renderer.picture(), corner, true, first.rate || second ? rateOf(first) : "");
    drawOverlays(ui, corner, size);
    if (!second) return;
    place(second->renderer.picture(), corner + vec2{size.x, 0}, true, rateOf(*second));
    place(ui.viewport.difference(), corner + size * vec2{0.5f, 1}, false, "their difference, four times over");
}

/// Scripts and tests can wait on it.
std::string titleOf(const Ui& ui) {
    const Workbench& bench = ui.bench;
    std::string state = bench.isBaking()                                        ? "baking"
                        : bench.progress().first.empty() && !bench.isChecking() ? "ready"
                                                                                : "working";
    if (bench.findings && state == "ready")
        state = fmt::format("errors: {}", std::ranges::count_if(*bench.findings, &Finding::failsRun));
    return printable(fmt::format("{} ({}) - Lighttight", ui.level().scene->path.filename().string(), state));
}

}  // namespace

void show(const Opening& opening) {
    Window window{opening.size};
    Workbench bench{opening.level, opening.settings, opening.settingsFor};
    Viewport viewport{bench};
    viewport.view = opening.view;
    opening.aim(viewport.lane().player);
    Ui ui{bench, viewport};
    std::string title;
    Stopwatch clock;
    Stopwatch sinceChange;
    while (window.beginFrame(sinceChange.seconds() > 0.3)) {
        const double seconds = std::exchange(clock, {}).seconds();
        const ImGuiIO& io = ImGui::GetIO();
        const float statusHeight = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
        const vec2 corner{ui.showsPanel ? std::round(21.5f * ImGui::GetFontSize()) : 0, 0};
        const vec2 space = max(vec2{io.DisplaySize.x, io.DisplaySize.y - statusHeight} - corner, 2.0f);

        if (!window.droppedFiles.empty()) bench.open(window.droppedFiles.front());
        if (viewport.lane().renderer.picture().id() != 0) applyControls(ui, window, float(seconds));
        if (ui.showsPanel) drawSidePanel(ui, {corner.x, space.y});
        drawStatusBar(ui, {0, space.y}, {io.DisplaySize.x, statusHeight});
        if (ui.showsHelp) drawHelp(ui);
        bench.update(!ImGui::IsAnyItemActive());

        const vec2 size = floor(space / (viewport.secondLane() ? 2.0f : 1.0f));
        if (viewport.update(seconds, size * io.DisplayFramebufferScale.x) || viewport.lane().isMoving())
            sinceChange = {};
        drawPictures(ui, corner, size);
        if (std::exchange(title, titleOf(ui)) != titleOf(ui)) window.setTitle(title);
        window.endFrame();
    }
}

}  // namespace lt::viewer
