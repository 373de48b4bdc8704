#include <fmt/core.h>

#include "scene/sections.h"
#include "viewer/overlays/dragging.h"
#include "viewer/overlays/overlays.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

/// Where the pointer's ray meets the level plane through a point; the point itself if that is out of sight.
vec3 pointerOnFloor(const Picture& picture, vec3 point) {
    constexpr float kMaxDistance = 1000;
    const Camera::Ray ray = picture.rayAt(pointer());
    const float along = (point.y - ray.from.y) / ray.direction.y;
    return along > 0 && along < kMaxDistance ? ray.from + ray.direction * along : point;
}

void applyDrag(Selection& selection, Picture& picture, Placement& placement) {
    const DragState& drag = picture.drag;
    const vec3 direction = drag.from.axes[drag.axis] * drag.side;
    const float moved = inSteps(pointerAlong(picture, drag.anchor, direction));
    placement = drag.from;
    if (drag.kind == DragState::Kind::Arrow) {
        placement.centre += direction * moved;
    } else {
        const float grown = std::max(moved, std::min(0.02f - drag.from.size[drag.axis], 0.0f));
        placement.size[drag.axis] += grown;
        placement.centre += direction * (grown / 2);
    }
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) && placement != drag.from) placeSelected(selection);
}

void drawBoxHandles(Selection& selection, Picture& picture, Placement& box, DebugDraw& draw) {
    if (picture.drag.kind == DragState::Kind::Arrow || picture.drag.kind == DragState::Kind::Face)
        applyDrag(selection, picture, box);
    for (const Segment& edge : boxEdges({-box.size / 2.0f, box.size / 2.0f}, box.axes))
        draw.line(box.centre + edge.from, box.centre + edge.to, kChosenColor, 2.5f);

    /// Gives the handle's colour.
    const auto offer = [&](DragState::Kind kind, int axis, float side, vec3 from, vec3 to) {
        const bool hovered = draw.isHovered(from, to, 9);
        const vec3 direction = box.axes[axis] * side;
        if (hovered && draw.takesClick())
            picture.drag = {kind, axis, side, to + direction * pointerAlong(picture, to, direction), box};
        return hovered || (picture.drag.kind == kind && picture.drag.axis == axis && picture.drag.side == side)
                   ? IM_COL32_WHITE
                   : kAxisColors[axis];
    };
    for (int face = 0; face < 6; ++face) {
        const float side = face % 2 == 0 ? 1 : -1;
        const vec3 middle = box.centre + box.axes[face / 2] * (side * box.size[face / 2] / 2);
        draw.disc(middle, offer(DragState::Kind::Face, face / 2, side, middle, middle), 6);
        noteHandle(fmt::format("face {}{}", "+-"[face % 2], "xyz"[face / 2]), middle, draw);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<Segment> arrow = arrowFrom(box.centre, box.axes[axis], draw);
        if (!arrow) continue;
        drawArrow(box.centre, arrow->to, offer(DragState::Kind::Arrow, axis, 1, arrow->from, arrow->to), picture, draw);
        noteHandle(fmt::format("arrow {}", "xyz"[axis]), arrow->to, draw);
    }
}

void drawCornerHandles(Selection& selection, Picture& picture, Draft& draft, DebugDraw& draw) {
    constexpr float kSnap = 0.12f;
    std::vector<FootprintCorner>& corners = draft.corners;
    const bool isPrism = std::ranges::any_of(corners, &FootprintCorner::isNew);
    for (size_t i = 0; i < corners.size(); ++i) {
        FootprintCorner& corner = corners[i];
        vec3 foot = corner.edge.from;
        const bool isHeld = picture.drag.kind == DragState::Kind::Corner && picture.drag.axis == int(i);
        if (isHeld) {
            const vec3 moved =
                (pointerOnFloor(picture, picture.drag.anchor) - picture.drag.anchor) * draft.placement.axes;
            foot += draft.placement.axes * vec3{inSteps(moved.x), 0, inSteps(moved.z)};
            for (const FootprintCorner& other : corners)
                if (&other != &corner && !other.isNew && distance(other.edge.from, foot) < kSnap)
                    foot = other.edge.from;
            // A prism's corners alternate with the middles of its walls.
            const size_t apart = corner.isNew ? 1 : 2;
            for (const size_t other : {i + apart, i + corners.size() - apart})
                if (isPrism) draw.line(foot, corners[other % corners.size()].edge.from, IM_COL32_WHITE, 2.5f, false);
        } else if (isPrism) {
            draw.line(foot, corners[(i + 1) % corners.size()].edge.from, kChosenColor, 2, false);
        }
        const bool hovered = draw.isHovered(foot, foot, 9);
        if (hovered && draw.takesClick())
            picture.drag = {DragState::Kind::Corner, int(i), 1, pointerOnFloor(picture, foot)};
        if (!corner.isNew || isHeld) draw.line(foot, foot + corner.edge.to - corner.edge.from, kChosenColor);
        draw.disc(foot, hovered || isHeld ? IM_COL32_WHITE : kChosenColor, corner.isNew ? 3.5f : 6);
        noteHandle(fmt::format("corner {}", i + 1), foot, draw);
        if (!isHeld || ImGui::IsMouseDown(ImGuiMouseButton_Left) || foot == corner.edge.from) continue;
        moveSelectedCorner(selection, corner, foot);
        corner.edge = {foot, foot + corner.edge.to - corner.edge.from};
    }
}

void drawSplitPlane(Selection& selection, Picture& picture, const Placement& placement, AreaId area, DebugDraw& draw) {
    SplitPlane& split = selection.split;
    const vec3 normal{split.planeIn(placement)};
    if (picture.drag.kind == DragState::Kind::Face)
        split.offset = inSteps(pointerAlong(picture, placement.centre, normal) - picture.drag.side);
    for (const Polyhedron& part : partsOf(picture.level(), area))
        for (const Loop& loop : sectionOf(part, split.planeIn(placement)))
            for (size_t i = 0; i < loop.size(); ++i)
                draw.line(loop[i], loop[(i + 1) % loop.size()], IM_COL32_WHITE, 3, false);
    const vec3 handle = placement.centre + normal * split.offset;
    const bool hovered = draw.isHovered(handle, handle, 9);
    if (hovered && draw.takesClick()) picture.drag = {DragState::Kind::Face, 0, pointerAlong(picture, handle, normal)};
    draw.disc(handle, hovered ? kChosenColor : IM_COL32_WHITE, 6);
}

}  // namespace

void drawHandles(Selection& selection, Picture& picture, DebugDraw& draw) {
    if (!selection.selected || !selection.draft || !selection.others.empty()) return;
    Draft& draft = *selection.draft;
    const std::optional<AreaId> area = areaOf(picture.level(), *selection.selected);
    if (selection.tool == EditTool::Corners)
        drawCornerHandles(selection, picture, draft, draw);
    else if (selection.tool == EditTool::Split && area)
        drawSplitPlane(selection, picture, draft.placement, *area, draw);
    else
        drawBoxHandles(selection, picture, draft.placement, draw);
}

}  // namespace lt::viewer
