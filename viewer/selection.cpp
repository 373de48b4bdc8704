#include "viewer/selection.h"
#include "validation/report/leak_pictures.h"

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
    constexpr float kFarthest = 15;
    constexpr float kUnbounded = 2;
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-1.0f, 1.0f}) {
            const Sight sight = tracer.look(point, axes[axis] * side, 0, kFarthest);
            (side < 0 ? box.min : box.max)[axis] =
                side * (sight.kind == Sight::Kind::Sky ? kUnbounded : sight.distance);
        }
    }
    return {axes, point + axes * box.centre(), box.size()};
}

}  // namespace

void select(Ui& ui, const std::optional<VolumeRef>& volume) {
    ui.selected = volume;
    ui.draft.reset();
    ui.draftedFrom = nullptr;
}

void selectNear(Ui& ui, VolumeKind kind, vec3 point) {
    const Scene& scene = ui.ready().scene();
    float nearest = kInfinity;
    for (size_t i = 0; i < volumeCount(scene, kind); ++i) {
        const float away = distance(boundsOf(volumeAt(scene, kind, i).triangles).centre(), point);
        if (away < nearest) select(ui, refTo(scene, kind, i));
        nearest = std::min(nearest, away);
    }
    ui.goTo(Tab::Edit);
}

void followSelection(Ui& ui, bool settled) {
    const LiveLevel& live = ui.bench.live;
    if (ui.selected && settled && !live.isBehind() && ui.draftedFrom != live.ready()) {
        const Scene& scene = live.ready()->scene();
        const VolumeKind kind = ui.selected->kind;
        ui.draftedFrom = live.ready();
        ui.draft.reset();
        if (const std::optional<size_t> index = findVolume(scene, *ui.selected)) {
            ui.selected = refTo(scene, kind, *index);
            Draft& draft = ui.draft.emplace(Draft{ui.selected->name, placementOf(volumeAt(scene, kind, *index))});
            if (kind == VolumeKind::Area) draft.cellSize = scene.areas[*index].cellSize.value_or(0);
            if (kind == VolumeKind::Portal) draft.open = scene.portals[*index].open;
            if (kind == VolumeKind::SceneBox) {
                draft.priority = scene.sceneBoxes[*index].priority;
                draft.look = scene.sceneBoxes[*index].look;
            }
        }
    }
    auto& tried = ui.viewport.lane().player.triedLook;
    tried.reset();
    if (ui.selected && ui.draft && ui.selected->kind == VolumeKind::SceneBox)
        if (const std::optional<size_t> index = findVolume(ui.ready().scene(), *ui.selected))
            tried = {int(*index), ui.draft->look};
}

void addVolume(Ui& ui, VolumeKind kind) {
    const Camera& camera = ui.viewport.camera();
    // Against the sky, it is turned with the camera's room.
    const AreaId own = ui.level().areas->placeAt(camera.position).area;
    const Bake* bake = ui.bench.shown.ready.get() == &ui.ready() ? ui.bench.shown.bake.get() : nullptr;
    const vec3 wall = bake ? vec3{bake->layout->grids[size_t(own)].axisZ} : vec3{0, 0, 1};
    const vec3 side = cross(vec3{0, 1, 0}, wall);
    const vec3 facing =
        std::ranges::min({wall, -wall, side, -side}, {}, [&](vec3 axis) { return dot(axis, camera.forward()); });
    const Pick at = ui.pickAt(ui.middle()).value_or(Pick{camera.position + camera.forward() * 4.0f, facing, 0});
    const mat3 axes = axesAgainst(at.normal);
    const vec3 air =
        mix(at.point, camera.position, std::min(1 / distance(at.point, camera.position), 0.5f)) + at.normal * 0.1f;
    const Placement placement = kind == VolumeKind::Portal ? Placement{axes, at.point, {1, 2.1f, 0.6f}}
                                                           : roomAround(ui.ready().tracer, air, axes);
    Json keys = Json::object();
    if (kind == VolumeKind::SceneBox) keys = keysOf(ui.viewport.lane().player.frame().look);  // so that nothing jumps
    ui.bench.live.edit("add a volume", [&ui, kind, placement, keys](VolumeEditor& editor) {
        select(ui, editor.add(kind, placement, keys));
    });
}

void deleteSelected(Ui& ui) {
    if (!ui.selected || !ui.draft) return;
    ui.bench.live.edit("delete " + ui.selected->name,
                       [ref = *ui.selected](VolumeEditor& editor) { editor.remove(ref); });
    select(ui, {});
}

void placeSelected(Ui& ui) {
    if (!ui.selected || !ui.draft) return;
    ui.bench.live.edit("place " + ui.selected->name,
                       [ref = *ui.selected, to = ui.draft->placement](VolumeEditor& editor) { editor.place(ref, to); });
    ui.draftedFrom = nullptr;  // so that an edit that fails takes the draft back too
}

void setSelectedKeys(Ui& ui, const std::string& label, const Json& keys) {
    if (!ui.selected) return;
    ui.bench.live.edit(label, [ref = *ui.selected, keys](VolumeEditor& editor) { editor.setKeys(ref, keys); });
    ui.draftedFrom = nullptr;
}

void renameSelected(Ui& ui) {
    ui.draftedFrom = nullptr;
    if (!ui.selected || !ui.draft || ui.draft->name.empty()) return;
    ui.bench.live.edit("rename " + ui.selected->name,
                       [ref = *ui.selected, name = ui.draft->name](VolumeEditor& editor) { editor.rename(ref, name); });
}

void frameSelection(Ui& ui) {
    if (ui.shows(Tab::Edit) && ui.draft)
        return ui.viewport.frame(ui.draft->placement.centre, length(ui.draft->placement.size) / 2);
    if (ui.shows(Tab::Leaks) && ui.bench.findings)
        for (const Finding& finding : *ui.bench.findings)
            if (finding.id == ui.selectedFinding) return ui.viewport.flyTo(viewpointOf(ui.ready().tracer, finding));
    if ((ui.shows(Tab::Inspect) || ui.shows(Tab::Lists)) && ui.inspector.explanation)
        return ui.viewport.frame(ui.inspector.explanation->point, 1);
    const Camera all = overviewOf(ui.level().bounds);
    ui.viewport.flyTo({all.position, ui.level().bounds.centre()});
}

}  // namespace lt::viewer
