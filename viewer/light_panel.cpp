#include <fmt/core.h>

#include "viewer/panels.h"

namespace lt::viewer {

void drawLightPanel(Ui& ui) {
    Settings& settings = ui.bench.settings;
    heading("The article's stages");
    constexpr std::array<std::array<const char*, 2>, 3> kStages{{
        {"1  Plain cells", "One set of cells for everything. A cell that spans a wall lights both its sides."},
        {"2  Normal push", "The same cells, read one cell in front of each surface. It hides some of the leaks."},
        {"3  VisAreas", "Each area has its own cells, and light changes area only in a portal."},
    }};
    for (int i = 0; i < 3; ++i) {
        if (ImGui::RadioButton(kStages[i][0], ui.bench.stage() == Stage(i))) ui.bench.setStage(Stage(i));
        tooltip(kStages[i][1]);
    }
    settingWidget(settings, "bake.cellSize", "Cell size");
    ui.bench.isBaking() ? (ImGui::Button("Stop the bake") ? ui.bench.cancelBake() : void())
                        : (ImGui::Button("Bake again") ? ui.bench.rebake() : void());
    paragraph(ui.bench.bakeSummary, true);

    heading("View");
    std::vector<std::string> names;
    names.reserve(kViews.size());
    for (const ViewInfo& view : kViews) names.emplace_back(view.name);
    if (const int picked = pickName("Shows", names[size_t(ui.viewport.view)], names); picked >= 0)
        ui.viewport.view = View(picked);
    paragraph(kViews[size_t(ui.viewport.view)].meaning, true);
    if (needsReference(ui.viewport.view)) {
        const std::vector<std::string> kinds{"portal", "physical"};
        if (const int picked = pickName("Reference", kinds[size_t(ui.viewport.referenceKind)], kinds); picked >= 0)
            ui.viewport.referenceKind = ReferenceKind(picked);
        paragraph(ui.viewport.pathsTraced() > 0 ? fmt::format("{} paths a pixel", ui.viewport.pathsTraced())
                                                : "The ambient shows until the picture stands still.",
                  true);
    }
    settingWidget(settings, "render.exposure", "Exposure");
    settingWidget(settings, "render.areaLooks", "Expose by area");
    settingWidget(settings, "render.sunAzimuth", "Sun azimuth");
    settingWidget(settings, "render.sunElevation", "Sun elevation");

    heading("Overlays");
    ImGui::Checkbox("Areas", &ui.showsAreas);
    ImGui::SameLine();
    ImGui::Checkbox("Portals", &ui.showsPortals);
    ImGui::SameLine();
    ImGui::Checkbox("Scene boxes", &ui.showsSceneBoxes);
    if (ui.level().areas->parts().empty())
        paragraph("This scene has no areas, so its cells leak through thin walls. Name a box VIS_x to make it one.",
                  true);

    const std::vector<std::string>& warnings = ui.level().warnings;
    if (!warnings.empty() && ImGui::CollapsingHeader(fmt::format("Warnings ({})", warnings.size()).c_str()))
        for (const std::string& warning : warnings) paragraph(warning);
}

}  // namespace lt::viewer
