#include <fmt/core.h>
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
    const int paths = viewport.instance().pathsTraced();
    paragraph(paths > 0 ? fmt::format("{} paths a pixel", paths) : "The ambient shows until the picture stands still.",
              true);
}

void heightSlider(const Picture& picture, const char* label, float& height) {
    const auto origin = float(picture.ready().scene().origin.y);
    if (float shown = height + origin; ImGui::SliderFloat(label, &shown, picture.level().bounds.min.y + origin,
                                                          picture.level().bounds.max.y + origin, "%.2f m"))
        height = shown - origin;
}

void drawCellChoice(const Picture& picture, CellOverlay& overlay) {
    const std::vector<std::string> kinds{"none", "of an area", "on a slice"};
    if (const int picked = pickName("Cells", kinds[size_t(overlay.kind)], kinds); picked >= 0) {
        overlay.kind = CellOverlay::Kind(picked);
        overlay.sliceHeight = std::min({picture.viewport.camera().position.y - 1, picture.viewport.cutHeight - 0.6f,
                                        picture.level().bounds.max.y});
    }
    tooltip("Each cell as a cube whose six faces show its ambient, at the picture's exposure.");
    if (overlay.kind == CellOverlay::Kind::Slice) heightSlider(picture, "Slice at", overlay.sliceHeight);
    if (overlay.kind != CellOverlay::Kind::Area) return;
    std::vector<std::string> names = picture.level().areas->names();
    names.insert(names.begin(), "the camera's");
    if (const int picked = pickName("Area", overlay.area.empty() ? names[0] : overlay.area, names); picked >= 0)
        overlay.area = picked > 0 ? names[picked] : "";
}

}  // namespace

void drawViewPanel(const Picture& picture, Preferences& layout, CellOverlay& overlay) {
    drawViews(picture.viewport);

    heading("A/B wipe");
    if (bool pinned = picture.viewport.pinned().has_value(); ImGui::Checkbox("Keep this as A", &pinned))
        picture.viewport.setPinned(pinned);
    paragraph(
        "A keeps the view, the settings and the level as they are now. Change any of them for B, and drag the line.",
        true);

    heading("Overlays");
    ImGui::Checkbox("Areas", &layout.showsAreas);
    ImGui::SameLine();
    ImGui::Checkbox("Portals", &layout.showsPortals);
    ImGui::SameLine();
    ImGui::Checkbox("Scene boxes", &layout.showsSceneBoxes);
    ImGui::Checkbox("Graph of areas and portals", &layout.showsGraph);
    if (bool cuts = picture.viewport.cutHeight < kInfinity; ImGui::Checkbox("Cut-away", &cuts)) toggleCutAway(picture);
    tooltip("Hides all above a height. The bake and the shadows stay; from above, the final view brightens the rooms.");
    if (picture.viewport.cutHeight < kInfinity) heightSlider(picture, "Cut at", picture.viewport.cutHeight);
    drawCellChoice(picture, overlay);
}

}  // namespace lt::viewer
