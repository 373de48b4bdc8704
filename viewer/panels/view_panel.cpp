#include <fmt/core.h>
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void drawViews(Viewport& viewport) {
    const auto pickView = [&](const char* label, bool ofBloom, const char* help) {
        std::vector<View> views;
        std::vector<std::string> names;
        for (size_t i = 0; i < kViews.size(); ++i) {
            if (isBloomStep(View(i)) != ofBloom) continue;
            views.push_back(View(i));
            names.push_back(fmt::format("{}{}", ofBloom ? fmt::format("{}  ", views.size()) : "", kViews[i].name));
        }
        const auto shown = size_t(std::ranges::find(views, viewport.view) - views.begin());
        if (const int picked = pickName(label, shown < names.size() ? names[shown] : "", names, help); picked >= 0)
            viewport.view = views[picked];
    };
    heading("What the picture shows");
    pickView("Shows", false, "V takes the next.");
    pickView("Bloom step", true, "One of the nine steps by which the glare and the bloom are made.");
    paragraph(kViews[size_t(viewport.view)].meaning, true);
    if (!needsReference(viewport.view)) return;
    const std::vector<std::string> kinds{"portal", "physical"};
    if (const int picked = pickName("Reference", kinds[size_t(viewport.referenceKind)], kinds,
                                    "The physical one ignores areas and portals.");
        picked >= 0)
        viewport.referenceKind = ReferenceKind(picked);
    const int paths = viewport.instance().pathsTraced();
    paragraph(paths > 0 ? fmt::format("{} paths a pixel", paths) : "The bake shows until the picture stands still.",
              true);
}

void heightSlider(const Picture& picture, const char* label, float& height) {
    const auto origin = float(picture.ready().scene().origin.y);
    if (float shown = height + origin; ImGui::SliderFloat(label, &shown, picture.level().bounds.min.y + origin,
                                                          picture.level().bounds.max.y + origin, "%.2f m"))
        height = shown - origin;
    explainField(label, "A height in metres.");
}

void drawCellChoice(const Picture& picture, CellOverlay& overlay) {
    const std::vector<std::string> kinds{"none", "of an area", "on a slice"};
    if (const int picked = pickName("Cells", kinds[size_t(overlay.kind)], kinds,
                                    "Each cell as a cube whose six faces show its ambient, at the picture's exposure.");
        picked >= 0) {
        overlay.kind = CellOverlay::Kind(picked);
        overlay.sliceHeight = std::min({picture.viewport.camera().position.y - 1, picture.viewport.cutHeight - 0.6f,
                                        picture.level().bounds.max.y});
    }
    if (overlay.kind == CellOverlay::Kind::Slice) heightSlider(picture, "Slice at", overlay.sliceHeight);
    if (overlay.kind != CellOverlay::Kind::Area) return;
    std::vector<std::string> names = picture.level().areas->names();
    names.insert(names.begin(), "the camera's");
    if (const int picked =
            pickName("Area", overlay.area.empty() ? names[0] : overlay.area, names, "Whose cells to show.");
        picked >= 0)
        overlay.area = picked > 0 ? names[picked] : "";
}

}  // namespace

void drawViewPanel(const Picture& picture, Preferences& layout, CellOverlay& overlay) {
    drawViews(picture.viewport);

    heading("Before and after");
    if (bool pinned = picture.viewport.pinned().has_value(); checkbox("Keep this as A", pinned, "B does it too."))
        picture.viewport.setPinned(pinned);
    paragraph(
        "A keeps the view, the settings and the level as they are now. Change any of them for B, and drag the line.",
        true);

    heading("Overlays");
    checkbox("Areas", layout.showsAreas, "The room that the camera is in, the selected ones, and those round them.");
    ImGui::SameLine();
    checkbox("Portals", layout.showsPortals, "Those of the same rooms.");
    ImGui::SameLine();
    checkbox("Scene boxes", layout.showsSceneBoxes, "Those near the camera, and which is in force.");
    checkbox("Lamps", layout.showsLamps,
             "A dot for each lamp in sight. The Lamps panel and the outliner show them anyway.");
    checkbox("Graph of areas and portals", layout.showsGraph, "A dot for each area, and a line through each portal.");
    if (bool cuts = picture.viewport.cutHeight < kInfinity; checkbox(
            "Cut-away", cuts,
            "Hides all above a height. The bake and the shadows stay; from above, the final view brightens the rooms."))
        toggleCutAway(picture);
    if (picture.viewport.cutHeight < kInfinity) heightSlider(picture, "Cut at", picture.viewport.cutHeight);
    drawCellChoice(picture, overlay);
}

}  // namespace lt::viewer
