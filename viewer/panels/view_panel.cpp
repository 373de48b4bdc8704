#include <fmt/core.h>
#include "viewer/actions.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawViews(Viewport& viewport) {
    heading("View");
    std::vector<std::string> names;
    names.reserve(kViews.size());
    for (const ViewInfo& view : kViews) names.emplace_back(view.name);
    if (const int picked = pickName("Shows", names[size_t(viewport.view)], names); picked >= 0)
        viewport.view = View(picked);
    paragraph(kViews[size_t(viewport.view)].meaning, true);
    if (!needsReference(viewport.view)) return;
    const std::vector<std::string> kinds{"portal", "physical"};
    if (const int picked = pickName("Reference", kinds[size_t(viewport.referenceKind)], kinds); picked >= 0)
        viewport.referenceKind = ReferenceKind(picked);
    const int paths = viewport.lane().pathsTraced();
    paragraph(paths > 0 ? fmt::format("{} paths a pixel", paths) : "The ambient shows until the picture stands still.",
              true);
}

void heightSlider(const Ui& ui, const char* label, float& height) {
    const auto origin = float(ui.ready().scene().origin.y);
    if (float shown = height + origin;
        ImGui::SliderFloat(label, &shown, ui.level().bounds.min.y + origin, ui.level().bounds.max.y + origin, "%.2f m"))
        height = shown - origin;
}

void drawCellChoice(Ui& ui) {
    const std::vector<std::string> kinds{"none", "of an area", "on a slice"};
    if (const int picked = pickName("Cells", kinds[size_t(ui.cells)], kinds); picked >= 0) {
        ui.cells = CellOverlay(picked);
        ui.sliceHeight =
            std::min({ui.viewport.camera().position.y - 1, ui.viewport.cutHeight - 0.6f, ui.level().bounds.max.y});
    }
    tooltip("Each cell as a cube whose six faces show its ambient, at the picture's exposure.");
    if (ui.cells == CellOverlay::Slice) heightSlider(ui, "Slice at", ui.sliceHeight);
    if (ui.cells != CellOverlay::Area) return;
    std::vector<std::string> names = ui.level().areas->names();
    names.insert(names.begin(), "the camera's");
    if (const int picked = pickName("Area", ui.cellArea.empty() ? names[0] : ui.cellArea, names); picked >= 0)
        ui.cellArea = picked > 0 ? names[picked] : "";
}

}  // namespace

void drawViewPanel(Ui& ui) {
    drawViews(ui.viewport);

    heading("A/B wipe");
    if (bool pinned = ui.viewport.pinned().has_value(); ImGui::Checkbox("Keep this as A", &pinned))
        ui.viewport.setPinned(pinned);
    paragraph(
        "A keeps the view, the settings and the level as they are now. Change any of them for B, and drag the line.",
        true);

    heading("Overlays");
    ImGui::Checkbox("Areas", &ui.layout.showsAreas);
    ImGui::SameLine();
    ImGui::Checkbox("Portals", &ui.layout.showsPortals);
    ImGui::SameLine();
    ImGui::Checkbox("Scene boxes", &ui.layout.showsSceneBoxes);
    ImGui::Checkbox("Graph of areas and portals", &ui.layout.showsGraph);
    if (bool cuts = ui.viewport.cutHeight < kInfinity; ImGui::Checkbox("Cut-away", &cuts)) toggleCutAway(ui);
    tooltip("Hides all above a height. The bake and the shadows stay; from above, the final view brightens the rooms.");
    if (ui.viewport.cutHeight < kInfinity) heightSlider(ui, "Cut at", ui.viewport.cutHeight);
    drawCellChoice(ui);
}

}  // namespace lt::viewer
