#include <fmt/core.h>

#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void rateWidget(const char* label, const char* none, std::optional<FrameRate>& rate) {
    ImGui::PushID(label);
    const std::vector<std::string> kinds{none, "fixed", "swinging, 15 to 60"};
    const int picked = pickName(label, kinds[!rate ? 0 : rate->swings ? 2 : 1], kinds);
    if (picked >= 0) rate = picked == 0 ? std::nullopt : std::optional{FrameRate{15, picked == 2}};
    if (int fps = rate && !rate->swings ? int(rate->fps) : 0;
        fps > 0 &&
        ImGui::SliderInt("##fps", &fps, 15, 240, "%d fps", ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_Logarithmic))
        rate = FrameRate{double(fps)};
    ImGui::PopID();
}

void drawPlayback(Settings& settings, Viewport& viewport) {
    Player& player = viewport.instance().player;
    heading("Camera");
    const std::vector<std::string> names = player.cameraNames();
    if (const int picked = pickName("Camera", player.cameraName().empty() ? "yours" : player.cameraName(), names);
        picked >= 0)
        viewport.chooseCamera(names[picked]);
    if (player.follower()) settingWidget(settings, "render.cameraGuard", "Camera guard");
    const float duration = animationSeconds(*viewport.instance().ready->level().scene);
    if (duration <= 0) return;
    if (float time = std::fmod(float(player.animationTime()), duration);
        ImGui::SliderFloat("##time", &time, 0, duration, "%.1f s"))
        viewport.seek(time);
    ImGui::SameLine();
    if (ImGui::Button(player.paused ? "Play" : "Pause")) viewport.setPaused(!player.paused);
}

void drawActiveLook(Viewport& viewport) {
    const Player& player = viewport.instance().player;
    const Look& look = player.frame().look;
    heading("Scene box");
    paragraph(player.activeBox() == SceneBoxes::kNone
                  ? "none"
                  : viewport.instance().ready->level().scene->sceneBoxes[player.activeBox()].volume.name);
    ImGui::ProgressBar(player.blendProgress(), {-1, 0.3f * ImGui::GetFontSize()}, "");
    paragraph(fmt::format("exposure {:+.1f}, glare {:+.1f} from {:.0f} m, bloom {:.2f}, afterglow {:.2f} s",
                          look.exposure, look.glare, look.farDistance, look.bloom, look.afterglow),
              true);
}

/// Whether each effect depends on the rate, as measured from pixels in the background.
void drawBadges(Workbench& bench) {
    bench.watchTiming();
    for (const std::string effect : {"afterglow", "transition", "camera-blur", "bone-blur"}) {
        ImGui::TextUnformatted(effect.c_str());
        ImGui::SameLine(7.5f * ImGui::GetFontSize());
        if (!bench.timing) {
            ImGui::TextDisabled("measuring...");
            continue;
        }
        const SceneReport& report = *bench.timing;
        const auto fault =
            std::ranges::find_if(report.findings, [&](const Finding& f) { return f.isError && f.subject == effect; });
        const bool measured =
            std::ranges::any_of(report.timing, [&](const Measurement& m) { return m.effect == effect && m.value; });
        if (fault != report.findings.end()) {
            ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(findingColor(*fault)), "depends on the rate");
            tooltip(fault->message);
        } else if (measured) {
            ImGui::TextColored({0.5f, 0.85f, 0.5f, 1}, "passes");
        } else {
            paragraph(std::ranges::find(report.timing, effect, &Measurement::effect)->status, true);
        }
    }
}

void drawPlots(const std::deque<vec3>& history) {
    constexpr std::array<const char*, 3> kTitles{"brightness, left", "brightness, right", "difference"};
    for (int plot = 0; plot < 3; ++plot) {
        std::vector<float> values;
        values.reserve(history.size());
        for (const vec3 sample : history) values.push_back(sample[plot]);
        ImGui::PushID(plot);
        ImGui::PlotLines("##plot", values.data(), int(values.size()), 0, kTitles[plot], 0, plot < 2 ? 1 : 0.15f,
                         {ImGui::GetContentRegionAvail().x, 2.6f * ImGui::GetFontSize()});
        ImGui::PopID();
    }
}

}  // namespace

void drawMotionPanel(Workbench& bench, Viewport& viewport) {
    Settings& settings = bench.live.settings;
    drawPlayback(settings, viewport);
    drawActiveLook(viewport);

    heading("Timing");
    settingWidget(settings, "render.timing", "Timing");
    settingWidget(settings, "render.shutterTime", "Shutter time");
    settingWidget(settings, "render.cameraBlur", "Camera blur");
    ImGui::SameLine();
    settingWidget(settings, "render.boneBlur", "Bone blur");
    drawBadges(bench);

    heading("Frame rate");
    rateWidget("Simulate", "the display's", viewport.instance().rate);
    std::optional<FrameRate> second = viewport.secondInstance() ? viewport.secondInstance()->rate : std::nullopt;
    rateWidget("Compare with", "nothing", second);
    viewport.compareWith(second);
    if (second) drawPlots(viewport.history());
}

}  // namespace lt::viewer
