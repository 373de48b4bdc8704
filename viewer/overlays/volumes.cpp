#include <fmt/core.h>
#include "render/post/colors.h"
#include "viewer/overlays/overlays.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

void edit(Selection& selection, Preferences& layout, VolumeKind kind, size_t index) {
    select(selection, refTo(selection.picture.ready().scene(), kind, index), ImGui::GetIO().KeyCtrl);
    layout.goTo(Tab::Edit);
}

ImU32 portalColor(const Portal& portal) {
    return !portal.joinsAreas() ? kRefusedColor : portal.open ? kPortalColor : kQuietColor;
}

/// The rooms that get an overlay.
struct RoomsInView {
    std::vector<AreaId> chosen;  ///< the selected ones, or else the camera's
    std::vector<AreaId> around;

    static bool holds(const std::vector<AreaId>& rooms, const Portal& portal) {
        return std::ranges::count(rooms, portal.back) + std::ranges::count(rooms, portal.front) > 0;
    }
};

RoomsInView roomsInView(const Selection& selection) {
    const Picture& picture = selection.picture;
    const AreaMap& map = *picture.level().areas;
    const vec3 eye = picture.viewport.camera().position;
    const AreaId own = eye.y > picture.viewport.cutHeight ? AreaId::Exterior : map.placeAt(eye).area;
    RoomsInView rooms;
    for (const VolumeRef& ref : selection.all(VolumeKind::Area))
        if (const std::optional<AreaId> area = areaOf(picture.level(), ref)) rooms.chosen.push_back(*area);
    if (rooms.chosen.empty()) rooms.chosen.push_back(own);
    std::erase(rooms.chosen, AreaId::Exterior);
    std::optional<vec3> focus;
    if (own == AreaId::Exterior) focus = picture.pickAt(picture.middle()).value_or(Pick{eye}).point;
    rooms.around = roomsAround(map, rooms.chosen, focus, picture.viewport.cutHeight);
    return rooms;
}

/// A disc for each area, and lines from it through its portals. One to the exterior ends a little outside.
void drawGraph(const AreaMap& map, DebugDraw& draw) {
    std::vector<vec3> middles;
    std::ranges::transform(mainPartsOf(map), std::back_inserter(middles), &Box::centre);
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

/// A chosen room is drawn whole, and those round it by their floors.
void drawAreas(Selection& selection, Preferences& layout, const RoomsInView& rooms, RoomOutlines& outlines,
               DebugDraw& draw) {
    const std::shared_ptr<const ReadyLevel>& ready = selection.picture.viewport.instance().ready;
    const AreaMap& map = *ready->level().areas;
    const std::vector<Box> mainParts = mainPartsOf(map);
    for (const AreaId area : rooms.around) draw.lines(outlines.of(ready, area).floor, colorOf(areaColor(uint(area))));
    for (const AreaId area : rooms.chosen)
        draw.lines(outlines.of(ready, area).edges, colorOf(areaColor(uint(area))), 2.5f);
    for (const auto* group : {&rooms.chosen, &rooms.around}) {
        for (const AreaId area : *group) {
            const Box& box = mainParts[size_t(area)];
            const vec3 at{box.centre().x, box.min.y + std::min(box.size().y / 2, 0.6f), box.centre().z};
            if (!draw.button(at, map.name(area), colorOf(areaColor(uint(area))))) continue;
            selectRoom(selection, area, ImGui::GetIO().KeyCtrl);
            layout.goTo(Tab::Edit);
        }
    }
}

/// Those of the chosen rooms, the selected ones, and with no room chosen those in sight of the rooms nearby.
void drawPortals(Selection& selection, Preferences& layout, const RoomsInView& rooms, DebugDraw& draw) {
    const Level& level = selection.picture.level();
    std::vector<std::optional<size_t>> selected;
    for (const VolumeRef& ref : selection.all(VolumeKind::Portal)) selected.push_back(findVolume(*level.scene, ref));
    for (size_t i = 0; i < level.areas->portals().size(); ++i) {
        const Portal& portal = level.areas->portals()[i];
        const bool isSelected = std::ranges::count(selected, std::optional{i}) > 0;
        const bool isChosen = isSelected || RoomsInView::holds(rooms.chosen, portal);
        const bool isNearby =
            (rooms.chosen.empty() && RoomsInView::holds(rooms.around, portal)) || !portal.joinsAreas();
        if ((!isChosen && !isNearby) || !draw.isNear(portal.bounds())) continue;
        const vec3 face =
            portal.centre + normalize(selection.picture.viewport.camera().position - portal.centre) * portal.halfSize.z;
        const bool isInSight = !draw.isHidden(face);
        if (!isChosen && !isInSight) continue;
        const ImU32 color = isSelected ? kChosenColor : portalColor(portal);
        for (const Polyhedron& part : portal.parts) draw.outline(part, color);
        const std::optional<uint16_t> door = level.areas->doorOf(PortalId(i));
        const std::vector<float>& doors = selection.picture.viewport.doors();
        const bool isOpen = door && *door < doors.size() ? doors[*door] > 0 : portal.isOpenAtFirst();
        if (isInSight && draw.button(portal.centre, portal.name + (isOpen ? "" : " (closed)"), color))
            edit(selection, layout, VolumeKind::Portal, i);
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
                edit(selection, layout, VolumeKind::SceneBox, size_t(box));
        }
    }
}

}  // namespace

void drawVolumes(Selection& selection, Preferences& layout, RoomOutlines& outlines, DebugDraw& draw) {
    const bool edits = layout.shows(Tab::Edit);
    const auto isAbout = [&](VolumeKind kind) {
        return edits && (!selection.selected || selection.selected->kind == kind);
    };
    const bool showsAreas = layout.showsAreas || layout.showsGraph || isAbout(VolumeKind::Area);
    const bool showsPortals = layout.showsPortals || isAbout(VolumeKind::Portal);
    if (layout.showsSceneBoxes) drawSceneBoxes(selection, layout, draw);
    if (layout.showsGraph) drawGraph(*selection.picture.level().areas, draw);
    if (!showsAreas && !showsPortals) return;
    const RoomsInView rooms = roomsInView(selection);
    if (showsAreas) drawAreas(selection, layout, rooms, outlines, draw);
    if (showsPortals) drawPortals(selection, layout, rooms, draw);
}

}  // namespace lt::viewer
