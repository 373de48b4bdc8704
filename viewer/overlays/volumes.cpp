#include <fmt/core.h>
#include "render/post/colors.h"
#include "viewer/overlays/overlays.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

void edit(Selection& selection, Preferences& layout, VolumeKind kind, vec3 point) {
    selectNear(selection, kind, point);
    layout.goTo(Tab::Edit);
}

ImU32 portalColor(const Portal& portal) {
    return !portal.joinsAreas() ? kRefusedColor : portal.open ? kPortalColor : kQuietColor;
}

/// The middle of each area's largest part.
std::vector<vec3> middlesOf(const AreaMap& map) {
    std::vector<vec3> middles(map.names().size());
    std::vector<float> largest(middles.size());
    for (const AreaPart& part : map.parts()) {
        const auto area = size_t(part.area);
        if (part.shape.volume() > largest[area]) middles[area] = part.shape.bounds().centre();
        largest[area] = std::max(largest[area], part.shape.volume());
    }
    return middles;
}

/// A disc for each area, and lines from it through its portals. One to the exterior ends a little outside.
void drawGraph(const AreaMap& map, const std::vector<vec3>& middles, DebugDraw& draw) {
    for (const Portal& portal : map.portals()) {
        if (!draw.isNear(portal.bounds())) continue;
        for (const auto& [area, side] : {std::pair{portal.back, -1.0f}, {portal.front, 1.0f}}) {
            const vec3 end = area == AreaId::Exterior ? portal.centre + portal.axes[2] * side : middles[size_t(area)];
            draw.line(portal.centre, end, IM_COL32(0, 0, 0, 150), 4, false);
            draw.line(portal.centre, end, portalColor(portal), 2, false);
            if (area == AreaId::Exterior) draw.ring(end, IM_COL32_WHITE, 3);
        }
        draw.disc(portal.centre, portalColor(portal), 3.5f);
    }
    for (size_t area = 1; area < middles.size(); ++area)
        if (draw.isNear({middles[area], middles[area]})) draw.disc(middles[area], colorOf(areaColor(uint(area))), 8);
}

void drawAreas(Selection& selection, Preferences& layout, DebugDraw& draw, bool outlines) {
    const AreaMap& map = *selection.picture.level().areas;
    const std::vector<vec3> middles = middlesOf(map);
    for (const AreaPart& part : map.parts())
        if (outlines && draw.isNear(part.shape.bounds())) draw.outline(part.shape, colorOf(areaColor(uint(part.area))));
    if (layout.showsGraph) drawGraph(map, middles, draw);

    std::vector<uint> near;
    for (uint area = 1; area < middles.size(); ++area)
        if (draw.isNear({middles[area] - vec3{0, 1, 0}, middles[area]})) near.push_back(area);
    std::ranges::sort(near, {}, [&](uint area) { return draw.depthOf(middles[area]); });
    for (const uint area : near)
        if (draw.button(middles[area], map.names()[area], colorOf(areaColor(area)), layout.showsGraph ? 22 : 0))
            edit(selection, layout, VolumeKind::Area, middles[area]);
}

void drawPortals(Selection& selection, Preferences& layout, DebugDraw& draw) {
    for (const Portal& portal : selection.picture.level().areas->portals()) {
        if (!draw.isNear(portal.bounds())) continue;
        for (const Polyhedron& part : portal.parts) draw.outline(part, portalColor(portal));
        if (!draw.isHidden(portal.centre) &&
            draw.button(portal.centre, portal.name + (portal.open ? "" : " (closed)"), portalColor(portal)))
            edit(selection, layout, VolumeKind::Portal, portal.centre);
    }
}

void drawSceneBoxes(Selection& selection, Preferences& layout, DebugDraw& draw) {
    const Player& player = selection.picture.viewport.instance().player;
    const std::vector<SceneBox>& boxes = selection.picture.ready().scene().sceneBoxes;
    const Camera::Ray top = selection.picture.rayAt(selection.picture.corner + vec2{selection.picture.size.x / 2, 0});
    draw.label(top.from + top.direction,
               fmt::format("Scene box: {}, blended {:.0f}%",
                           player.activeBox() == SceneBoxes::kNone ? "none" : boxes[player.activeBox()].volume.name,
                           100 * player.blendProgress()),
               kChosenColor, 18);
    for (int box = 0; box < int(boxes.size()); ++box) {
        const bool active = box == player.activeBox();
        const ImU32 color = active ? kChosenColor : IM_COL32(190, 160, 255, 255);
        for (const Polyhedron& part : player.sceneBoxes().parts(box)) {
            if (!draw.isNear(part.bounds())) continue;
            draw.outline(part, color, active ? 2.5f : 1.5f);
            if (draw.button(part.bounds().centre(), boxes[box].volume.name, color, -24))
                edit(selection, layout, VolumeKind::SceneBox, part.bounds().centre());
        }
    }
}

}  // namespace

void drawVolumes(Selection& selection, Preferences& layout, DebugDraw& draw) {
    const bool offersAll = layout.shows(Tab::Edit) && !selection.draft;
    if (layout.showsSceneBoxes) drawSceneBoxes(selection, layout, draw);
    if (layout.showsAreas || layout.showsGraph || offersAll)
        drawAreas(selection, layout, draw, layout.showsAreas || offersAll);
    if (layout.showsPortals || offersAll) drawPortals(selection, layout, draw);
}

}  // namespace lt::viewer
