#include "viewer/selection.h"

#include "base/error.h"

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
            vec3& corner = side < 0 ? box.min : box.max;
            corner[axis] = side * (hit.kind == Hit::Kind::Sky ? kUnbounded : hit.distance);
        }
    }
    return {axes, point + axes * box.centre(), box.size()};
}

bool isSameThing(const Level& level, const VolumeRef& a, const VolumeRef& b) {
    return a == b || (a.kind == b.kind && areaOf(level, a) && areaOf(level, a) == areaOf(level, b));
}

/// The selection follows the volume to its new name or node.
void editSelected(Selection& selection, const std::string& verb,
                  std::function<VolumeRef(LevelEditor&, const VolumeRef&)> change) {
    if (!selection.selected) return;
    selection.bench.live.edit(verb + " " + selection.selected->name,
                              [&selection, ref = *selection.selected, change = std::move(change)](LevelEditor& editor) {
                                  const VolumeRef changed = change(editor, ref);
                                  if (selection.selected == ref) selection.selected = changed;
                              });
    selection.draftedFrom = nullptr;  // so that an edit that fails takes the draft back too
}

}  // namespace

vec4 SplitPlane::planeIn(const Placement& placement) const {
    const vec3 normal = angleAxis(glm::radians(turn), vec3{0, 1, 0}) * placement.axes[axis];
    return {normal, -dot(normal, placement.centre) - offset};
}

std::vector<VolumeRef> Selection::all(std::optional<VolumeKind> kind) const {
    std::vector<VolumeRef> refs = others;
    if (selected) refs.push_back(*selected);
    std::erase_if(refs, [&](const VolumeRef& ref) { return ref.kind != kind.value_or(ref.kind); });
    return refs;
}

bool Selection::holds(const Level& level, const VolumeRef& volume) const {
    return std::ranges::any_of(all(), [&](const VolumeRef& ref) { return isSameThing(level, ref, volume); });
}

void select(Selection& selection, const std::optional<VolumeRef>& volume, bool adds) {
    std::vector<VolumeRef> refs = adds ? selection.all() : std::vector<VolumeRef>{};
    const auto isSame = [&](const VolumeRef& ref) {
        return volume && isSameThing(selection.picture.level(), ref, *volume);
    };
    if (std::erase_if(refs, isSame) == 0 && volume) refs.push_back(*volume);
    selection.selected = refs.empty() ? std::nullopt : std::optional{refs.back()};
    selection.others.assign(refs.begin(), refs.end() - int(!refs.empty()));
    selection.draft.reset();
    selection.draftedFrom = nullptr;
    if (selection.tool == EditTool::Split) selection.tool = EditTool::Box;
}

void selectRoom(Selection& selection, AreaId area, bool adds) {
    const Level& level = selection.picture.level();
    const std::vector<size_t> volumes = area == AreaId::Exterior ? std::vector<size_t>{} : volumesOf(level, area);
    select(selection, volumes.empty() ? std::nullopt : std::optional{refTo(*level.scene, VolumeKind::Area, volumes[0])},
           adds);
}

void followSelection(Selection& selection, bool settled) {
    const LiveLevel& live = selection.bench.live;
    if (!selection.selected || !settled || live.isBehind() || selection.draftedFrom == live.ready()) return;
    const Scene& scene = live.ready()->scene();
    const VolumeKind kind = selection.selected->kind;
    selection.draftedFrom = live.ready();
    selection.draft.reset();
    std::erase_if(selection.others, [&](const VolumeRef& ref) { return !findVolume(scene, ref); });
    const std::optional<size_t> index = findVolume(scene, *selection.selected);
    if (!index) return;
    const Volume& volume = volumeAt(scene, kind, *index);
    selection.selected = refTo(scene, kind, *index);
    Draft& draft = selection.draft.emplace(Draft{volume.name, placementOf(volume), footprintCornersOf(volume)});
    if (kind == VolumeKind::Area) draft.cellSize = scene.areas[*index].cellSize.value_or(0);
    if (kind == VolumeKind::Portal)
        std::tie(draft.open, draft.door) = std::tie(scene.portals[*index].open, scene.portals[*index].door);
    if (kind == VolumeKind::SceneBox) draft.priority = scene.sceneBoxes[*index].priority;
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
    selection.bench.live.edit(selection.others.empty() ? "delete " + selection.selected->name : "delete the selection",
                              [refs = selection.all()](LevelEditor& editor) {
                                  for (const VolumeRef& ref : refs) editor.removeWhole(ref);
                              });
    select(selection, {});
}

void placeSelected(Selection& selection) {
    if (!selection.draft) return;
    editSelected(selection, "place", [to = selection.draft->placement](LevelEditor& editor, const VolumeRef& ref) {
        return editor.place(ref, to);
    });
}

void moveSelectedCorner(Selection& selection, const FootprintCorner& corner, vec3 to) {
    editSelected(selection, "move a corner of", [corner, to](LevelEditor& editor, const VolumeRef& ref) {
        return editor.moveCorner(ref, corner, to);
    });
}

void setSelectedKeys(Selection& selection, const std::string& label, const Json& keys) {
    if (!selection.selected) return;
    selection.bench.live.edit(label, [refs = selection.all(selection.selected->kind), keys](LevelEditor& editor) {
        for (const VolumeRef& ref : refs) editor.setWholeKeys(ref, keys);
    });
    selection.draftedFrom = nullptr;
}

void renameSelected(Selection& selection) {
    selection.draftedFrom = nullptr;
    if (!selection.draft || selection.draft->name.empty()) return;
    editSelected(selection, "rename", [name = selection.draft->name](LevelEditor& editor, const VolumeRef& ref) {
        return editor.rename(ref, name);
    });
}

void mergeSelected(Selection& selection) {
    editSelected(selection, "merge", [areas = selection.all(VolumeKind::Area)](LevelEditor& editor, const VolumeRef&) {
        return editor.merge(areas);
    });
    selection.others.clear();
}

void splitSelected(Selection& selection) {
    if (!selection.draft) return;
    editSelected(selection, "split",
                 [plane = selection.split.planeIn(selection.draft->placement)](
                     LevelEditor& editor, const VolumeRef& ref) { return editor.split(ref, plane); });
    selection.tool = EditTool::Box;
}

void inferAgain(Selection& selection) {
    std::vector<VolumeRef> areas = selection.all(VolumeKind::Area);
    const Level& level = selection.bench.live.ready()->level();
    const bool takesAll = areas.empty();
    for (size_t i = 0; takesAll && i < level.volumeAreas.size(); ++i)
        if (level.inferredAreas[size_t(level.volumeAreas[i])] && level.scene->areas[i].volume.name.starts_with("room_"))
            areas.push_back(refTo(*level.scene, VolumeKind::Area, i));
    selection.bench.live.inferAgain(std::move(areas));
    select(selection, {});
}

void frameSelected(Selection& selection) {
    const Scene& scene = selection.picture.ready().scene();
    Box all;
    for (const VolumeRef& ref : selection.all())
        if (const std::optional<size_t> index = findVolume(scene, ref))
            all.add(boundsOf(volumeAt(scene, ref.kind, *index).triangles));
    if (!all.empty()) selection.picture.viewport.frame(all.centre(), length(all.size()) / 2);
}

void goTo(Workbench& bench, Viewport& viewport, const VolumeRef& volume) {
    const ViewInstance& shown = viewport.instance();
    try {
        const Camera camera = cameraFor(shown.ready->level(), shown.ready->tracer(), shown.player.sceneBoxes(), volume);
        viewport.flyTo(camera);
        viewport.cutHeight = kInfinity;
    } catch (const InputError& error) {
        bench.message = error.what();
    }
}

}  // namespace lt::viewer
