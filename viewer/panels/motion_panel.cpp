#include <fmt/core.h>

#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

/// A fixed rate starts at `first`.
void rateWidget(const char* label, const char* none, std::optional<FrameRate>& rate, double first, const char* help) {
    ImGui::PushID(label);
    const std::vector<std::string> kinds{none, "fixed", "swinging, 15 to 60"};
    const int picked = pickName(label, kinds[!rate ? 0 : rate->swings ? 2 : 1], kinds, help);
    if (picked >= 0)
        rate = picked == 0 ? std::nullopt : std::optional{FrameRate{picked == 2 ? 15 : first, picked == 2}};
    if (int fps = rate && !rate->swings ? int(rate->fps) : 0; fps > 0) {
        if (ImGui::SliderInt("##fps", &fps, 15, 240, "%d fps",
                             ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_Logarithmic))
            rate = FrameRate{double(fps)};
        explainField(fmt::format("{} {} fps", label, fps).c_str(), "Frames a second.");
    }
    ImGui::PopID();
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
        const auto fault = std::ranges::find_if(
            report.findings, [&](const Finding& f) { return f.isError && f.timing.effect == effect; });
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
    heading("Blur and blends");
    settingWidget(settings, "render.timing", "Timing");
    settingWidget(settings, "render.shutterTime", "Shutter time");
    settingWidget(settings, "render.cameraBlur", "Camera blur");
    ImGui::SameLine();
    settingWidget(settings, "render.boneBlur", "Bone blur");

    heading("Is it the same at 15 and 60 fps?");
    drawBadges(bench);

    heading("Frame rate");
    std::optional<FrameRate>& own = viewport.instance().rate;
    rateWidget("Simulate", "the display's", own, 15, "Shows the frames that a game would at another rate.");
    std::optional<FrameRate> second = viewport.secondInstance() ? viewport.secondInstance()->rate : std::nullopt;
    rateWidget("Compare with", "nothing", second, own && !own->swings && own->fps < 40 ? 60 : 15,
               "A second picture beside the first, in lockstep at another rate.");
    viewport.compareWith(second);
    if (second) drawPlots(viewport.history());
}

}  // namespace lt::viewer
