#include "scene/lamp_units.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void placeSun(RenderSettings& settings, float hour) {
    constexpr float kLatitude = 48 * kPi / 180;
    constexpr float kDeclination = 18 * kPi / 180;
    const float pastNoon = (hour - 12) * kPi / 12;
    const vec2 meridian{std::cos(kDeclination) * std::cos(pastNoon), std::sin(kDeclination)};
    const float up = dot(meridian, vec2{std::cos(kLatitude), std::sin(kLatitude)});
    const float north = dot(meridian, vec2{-std::sin(kLatitude), std::cos(kLatitude)});
    settings.sunAzimuth =
        std::round(glm::degrees(std::atan2(-std::cos(kDeclination) * std::sin(pastNoon), north)) * 10) / 10;
    settings.sunElevation = std::max(std::round(glm::degrees(std::asin(up)) * 10) / 10, -10.0f);
}

/// The hour at which placeSun() comes nearest to where the sun is.
float hourOf(const RenderSettings& settings) {
    float hour = 0;
    float least = kInfinity;
    for (int tenths = 0; tenths < 240; ++tenths) {
        RenderSettings then;
        placeSun(then, float(tenths) / 10);
        const float off = length(vec2{std::remainder(then.sunAzimuth - settings.sunAzimuth, 360.0f),
                                      then.sunElevation - settings.sunElevation});
        if (off < least) std::tie(least, hour) = std::pair{off, float(tenths) / 10};
    }
    return hour;
}

/// They show where an automatic sun stands, and set only what is moved.
void drawSunSliders(Settings& settings, const std::optional<Sun>& own) {
    const RenderSettings before = withSunSettled(settings.render, own);
    Settings shown{.render = before};
    for (const auto& [key, label, value] : {std::tuple{"render.sunAzimuth", "Sun azimuth", &RenderSettings::sunAzimuth},
                                            {"render.sunElevation", "Sun elevation", &RenderSettings::sunElevation},
                                            {"render.sunIntensity", "Sun", &RenderSettings::sunIntensity}}) {
        settingWidget(shown, key, label);
        if (shown.render.*value != before.*value) settings.render.*value = shown.render.*value;
    }
}

void drawSkyWidgets(Settings& settings) {
    settingWidget(settings, "render.skyIntensity", "Sky");
    if (settings.render.sky.empty()) {
        settingWidget(settings, "render.skyColor", "Sky colour");
        return paragraph("Drop an .hdr or .exr picture on the window to make it the sky.", true);
    }
    settingWidget(settings, "render.skyRotation", "Turn the sky");
    if (button("Remove the sky image", settings.render.sky)) settings.render.sky.clear();
}

}  // namespace

void drawLightPanel(Workbench& bench, const Picture& picture) {
    Settings& settings = bench.live.settings;
    const ReadyLevel& ready = *bench.shown.ready;
    heading("How the light is baked");
    constexpr std::array<std::array<const char*, 2>, 4> kStages{{
        {"1  Plain cells", "One set of cells for everything. A cell that spans a wall lights both its sides."},
        {"2  Normal push", "The same cells, read one cell in front of each surface. It hides some of the leaks."},
        {"3  Areas and portals", "Each area has its own cells, and light changes area only in a portal."},
        {"4  Cells stop at walls", "Within an area too, a cell that spans a wall is stored once for each side."},
    }};
    for (int i = 0; i < int(kStages.size()); ++i) {
        if (ImGui::RadioButton(kStages[i][0], bench.stage() == Stage(i))) bench.setStage(Stage(i));
        noteWidget(kStages[i][0]);
        tooltip(kStages[i][1]);
    }
    settingWidget(settings, "bake.cellSize", "Cell size");
    settingWidget(settings, "bake.colorLayers", "Colour layers");
    if (bench.isBaking()) {
        if (button("Stop the bake", "The light stays as far as it has got.")) bench.cancelBake();
    } else if (button("Bake again", "All of it, whatever has changed.")) {
        bench.rebake();
    }
    paragraph(bench.bakeSummary, true);

    heading("Sun, sky and lamps");
    float hour = hourOf(withSunSettled(settings.render, ready.level().sun));
    if (ImGui::SliderFloat("Time of day", &hour, 0, 23.9f, "%.1f h")) placeSun(settings.render, hour);
    explainField("Time of day",
                 "In hours, in May at 48 degrees north, with north along -Z. It sets the two angles below.");
    drawSunSliders(settings, ready.level().sun);
    settingWidget(settings, "render.sunColor", "Sun colour");
    drawSkyWidgets(settings);
    if (!ready.level().lamps.empty() || ready.level().sun) settingWidget(settings, "render.lampIntensity", "Lamps");
    settingWidget(settings, "render.exposure", "Exposure");
    settingWidget(settings, "render.areaLooks", "Expose by area");
    drawDoorSliders(picture);

    std::vector<std::string> warnings = ready.level().warnings;
    warnings.insert(warnings.end(), ready.hints.begin(), ready.hints.end());
    if (const auto hint = lampUnitHint(ready.scene(), settings.render.lampIntensity)) warnings.push_back(*hint);
    if (const std::optional<Inference>& inference = ready.inference())
        warnings.insert(warnings.begin(),
                        "Lighttight " + describe(*inference) + ". Edit one, or export, to keep them.");
    else if (ready.level().areas->parts().empty())
        warnings.insert(warnings.begin(), "This scene has no areas, so it has no rooms to check.");
    if (warnings.empty()) return;
    heading("About this file");
    for (const std::string& warning : warnings) paragraph(warning);
}

}  // namespace lt::viewer
