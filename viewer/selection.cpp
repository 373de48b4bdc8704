#include "viewer/selection.h"

namespace lt::viewer {
namespace {

/// Upright, with z along the normal if that is a wall's.
mat3 axesAgainst(vec3 normal) {
    if (std::abs(normal.y) > 0.7f) return mat3{1};
    const vec3 z = normalize(vec3{normal.x, 0, normal.z});
    return {vec3{z.z, 0, -z.x}, vec3{0, 1, 0}, z};
}

/// From a point of the air to the surfaces round it, or a little way where there are none.
Placement roomAround(const Tracer& tracer, vec3 point, const mat3& axes) {
    constexpr float kMaxDistance = 15;
    constexpr float kUnbounded = 2;
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-1.0f, 1.0f}) {
            const Hit hit = tracer.trace(point, axes[axis] * side, 0, kMaxDistance);
            (side < 0 ? box.min : box.max)[axis] = side * (hit.kind == Hit::Kind::Sky ? kUnbounded : hit.distance);
        }
    }
    return {axes, point + axes * box.centre(), box.size()};
}

}  // namespace

void select(Selection& selection, const std::optional<VolumeRef>& volume) {
    selection.selected = volume;
    selection.draft.reset();
    selection.draftedFrom = nullptr;
}

void selectNear(Selection& selection, VolumeKind kind, vec3 point) {
    const Scene& scene = selection.picture.ready().scene();
    float nearest = kInfinity;
    for (size_t i = 0; i < volumeCount(scene, kind); ++i) {
        const float away = distance(boundsOf(volumeAt(scene, kind, i).triangles).centre(), point);
        if (away < nearest) select(selection, refTo(scene, kind, i));
        nearest = std::min(nearest, away);
    }
}

void followSelection(Selection& selection, bool settled) {
    const LiveLevel& live = selection.bench.live;
    if (selection.selected && settled && !live.isBehind() && selection.draftedFrom != live.ready()) {
        const Scene& scene = live.ready()->scene();
        const VolumeKind kind = selection.selected->kind;
        selection.draftedFrom = live.ready();
        selection.draft.reset();
        if (const std::optional<size_t> index = findVolume(scene, *selection.selected)) {
            selection.selected = refTo(scene, kind, *index);
            Draft& draft =
                selection.draft.emplace(Draft{selection.selected->name, placementOf(volumeAt(scene, kind, *index))});
            if (kind == VolumeKind::Area) draft.cellSize = scene.areas[*index].cellSize.value_or(0);
            if (kind == VolumeKind::Portal) draft.open = scene.portals[*index].open;
            if (kind == VolumeKind::SceneBox) {
                draft.priority = scene.sceneBoxes[*index].priority;
                draft.look = scene.sceneBoxes[*index].look;
            }
        }
    }
    auto& tried = selection.picture.viewport.instance().player.triedLook;
    tried.reset();
    if (selection.selected && selection.draft && selection.selected->kind == VolumeKind::SceneBox)
        if (const std::optional<size_t> index = findVolume(selection.picture.ready().scene(), *selection.selected))
            tried = {int(*index), selection.draft->look};
}

void addVolume(Selection& selection, VolumeKind kind) {
    const Camera& camera = selection.picture.viewport.camera();
    // Against the sky, it is turned with the camera's room.
    const AreaId own = selection.picture.level().areas->placeAt(camera.position).area;
    const Bake* bake =
        selection.bench.shown.ready.get() == &selection.picture.ready() ? selection.bench.shown.bake.get() : nullptr;
    const vec3 wall = bake ? vec3{bake->layout->grids[size_t(own)].axisZ} : vec3{0, 0, 1};
    const vec3 side = cross(vec3{0, 1, 0}, wall);
    const vec3 facing =
        std::ranges::min({wall, -wall, side, -side}, {}, [&](vec3 axis) { return dot(axis, camera.forward()); });
    const Pick at = selection.picture.pickAt(selection.picture.middle())
                        .value_or(Pick{camera.position + camera.forward() * 4.0f, facing, 0});
    const mat3 axes = axesAgainst(at.normal);
    const vec3 air =
        mix(at.point, camera.position, std::min(1 / distance(at.point, camera.position), 0.5f)) + at.normal * 0.1f;
    const Placement placement = kind == VolumeKind::Portal ? Placement{axes, at.point, {1, 2.1f, 0.6f}}
                                                           : roomAround(selection.picture.ready().tracer(), air, axes);
    Json keys = Json::object();
    if (kind == VolumeKind::SceneBox)
        keys = keysOf(selection.picture.viewport.instance().player.frame().look);  // so that nothing jumps
    selection.bench.live.edit("add a volume", [&selection, kind, placement, keys](VolumeEditor& editor) {
        select(selection, editor.add(kind, placement, keys));
    });
}

void deleteSelected(Selection& selection) {
    if (!selection.selected || !selection.draft) return;
    selection.bench.live.edit("delete " + selection.selected->name,
                              [ref = *selection.selected](VolumeEditor& editor) { editor.remove(ref); });
    select(selection, {});
}

void placeSelected(Selection& selection) {
    if (!selection.selected || !selection.draft) return;
    selection.bench.live.edit(
        "place " + selection.selected->name,
        [ref = *selection.selected, to = selection.draft->placement](VolumeEditor& editor) { editor.place(ref, to); });
    selection.draftedFrom = nullptr;  // so that an edit that fails takes the draft back too
}

void setSelectedKeys(Selection& selection, const std::string& label, const Json& keys) {
    if (!selection.selected) return;
    selection.bench.live.edit(label,
                              [ref = *selection.selected, keys](VolumeEditor& editor) { editor.setKeys(ref, keys); });
    selection.draftedFrom = nullptr;
}

void renameSelected(Selection& selection) {
    selection.draftedFrom = nullptr;
    if (!selection.selected || !selection.draft || selection.draft->name.empty()) return;
    selection.bench.live.edit(
        "rename " + selection.selected->name,
        [ref = *selection.selected, name = selection.draft->name](VolumeEditor& editor) { editor.rename(ref, name); });
}

void frameSelected(Selection& selection) {
    if (selection.draft)
        selection.picture.viewport.frame(selection.draft->placement.centre,
                                         length(selection.draft->placement.size) / 2);
}

}  // namespace lt::viewer
