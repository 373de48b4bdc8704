#include "level/level.h"

#include "base/parallel.h"
#include "geometry/polygon.h"
#include "level/bounds.h"
#include "level/surfaces.h"
#include "level/zoning/air_trees.h"
#include "level/zoning/areas.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

/// `bounds` are those of its surfaces.
Box boundsOfLevel(Box bounds, const AreaMap& areas) {
    for (const Portal& portal : areas.portals()) bounds.add(portal.bounds());
    if (bounds.empty()) bounds.add(vec3{0});
    return bounds;
}

/// Those of the scene's `volumes` that are no handles.
std::vector<VolumeParts> drawnOf(const Scene& scene, const std::vector<VolumeParts>& volumes) {
    std::vector<VolumeParts> drawn;
    for (size_t i = 0; i < volumes.size(); ++i)
        if (!scene.areas[i].volume.inferred) drawn.push_back(volumes[i]);
    return drawn;
}

/// An inferred portal's tag names its areas, and the air says which lies at which end.
bool isReversedIn(const PlaneTree& air, const Portal& portal) {
    constexpr int kAcross = 5;
    int reversed = 0;
    for (int i = 0; i < kAcross * kAcross; ++i) {
        const vec2 at = (vec2{i % kAcross, i / kAcross} + 0.5f) / float(kAcross) * 2.0f - 1.0f;
        for (const int end : {-1, 1}) {
            const int area = air.at(portal.toWorld(vec3{at, end} * portal.halfSize));
            reversed += end * (int(area == int(portal.back)) - int(area == int(portal.front)));
        }
    }
    return reversed > 0;
}

}  // namespace

uint64_t Level::sceneHash() const {
    return surfaceHash() + hashVolumes(*scene);
}

void Level::forEachPatch(const Surface& surface, int side,
                         const std::function<void(const Triangle&, Place)>& visit) const {
    const Triangle whole = surface.side(side);
    const SideCode root = sidesOf(surface)[side];
    if (root == kHiddenArea) return;
    if (root < kCutBit) return visit(whole, SideCodes::decode(root));
    std::vector<std::pair<SideCode, Polygon>> open{{root, {whole[0], whole[1], whole[2]}}};
    while (!open.empty()) {
        const auto [code, polygon] = std::move(open.back());
        open.pop_back();
        if (code >= kCutBit) {
            const Cut& cut = cuts[code - kCutBit];
            open.emplace_back(cut.above, clipPolygon(polygon, cut.plane));
            open.emplace_back(cut.below, clipPolygon(polygon, -cut.plane));
            continue;
        }
        for (size_t i = 2; i < polygon.size() && code != kHiddenArea; ++i)
            if (const Triangle patch{{polygon[0], polygon[i - 1], polygon[i]}}; patch.area() > 1e-9f)
                visit(patch, SideCodes::decode(code));
    }
}

LevelSummary summariseLevel(std::shared_ptr<const Scene> scene) {
    Level level{.scene = std::move(scene)};
    level.warnings = level.scene->warnings;
    const std::vector<VolumeParts> volumes = areaVolumes(*level.scene, level.warnings);
    std::vector<Surface> surfaces = placeSurfaces(*level.scene);
    const auto solids = findSolids(*level.scene, surfaces, drawnOf(*level.scene, volumes));
    findAreas(level, surfaces, *solids, volumes);
    const Box bounds = boundsOver(surfaces.size(), [&](size_t s) { return surfaces[s].triangle.bounds(); });
    return {level.areas, boundsOfLevel(bounds, *level.areas), std::move(level.warnings)};
}

Level levelWithAreas(std::shared_ptr<const Scene> scene, std::shared_ptr<const Geometry> earlier,
                     std::shared_ptr<const AreaMap> stored, const VolumeShapes* shapes) {
    Level level{.scene = std::move(scene), .geometry = std::move(earlier)};
    level.warnings = level.scene->warnings;
    level.savedVolumeHash = hashVolumes(*level.scene);
    const std::vector<VolumeParts> volumes = areaVolumes(*level.scene, level.warnings);
    const std::vector<VolumeParts> drawn = drawnOf(*level.scene, volumes);
    if (!level.geometry || !level.geometry->fits(*level.scene, drawn)) {
        level.geometry = std::make_shared<Geometry>(level.scene, drawn);
        shapes = nullptr;
    }
    if (stored)
        adoptAreas(level, std::move(stored));
    else
        findAreas(level, level.geometry->surfaces, *level.geometry->solids, volumes, shapes);
    std::ranges::copy(level.geometry->warnings, std::back_inserter(level.warnings));
    level.bounds = boundsOfLevel(level.geometry->bounds, *level.areas);
    return level;
}

void setAir(Level& level, AirTrees air) {
    const auto map = std::make_shared<AreaMap>(*level.areas);
    parallelFor(map->portals().size(), [&](size_t i) {
        if (map->portals()[i].isInferred && isReversedIn(air.whole, map->portals()[i])) map->reverse(PortalId(i));
    });
    map->setAir(std::move(air.withoutSolids));
    level.areas = map;
    level.air = std::make_shared<PlaneTree>(std::move(air.whole));
    level.airBranches = std::make_shared<AirBranches>(std::move(air.branches));
}

std::optional<Level> withOtherSceneBoxes(const Level& level, std::shared_ptr<const Scene> scene) {
    const auto isSameVolume = [](const Volume& a, const Volume& b) {
        return a.name == b.name && a.inferred == b.inferred &&
               std::ranges::equal(a.triangles, b.triangles, {}, &Triangle::corners, &Triangle::corners);
    };
    const auto isSameArea = [&](const AreaTag& a, const AreaTag& b) {
        return isSameVolume(a.volume, b.volume) && a.cellSize == b.cellSize;
    };
    const auto isSamePortal = [&](const PortalTag& a, const PortalTag& b) {
        return isSameVolume(a.volume, b.volume) && a.joins == b.joins && a.open == b.open && a.door == b.door;
    };
    const auto isSameInstance = [](const Instance& a, const Instance& b) {
        return a.node == b.node && a.role == b.role && a.forcedArea == b.forcedArea && a.castsShadow == b.castsShadow;
    };
    const auto isSameLamp = [](const Lamp& a, const Lamp& b) {
        return a.node == b.node && a.castsShadow == b.castsShadow && a.radius == b.radius && a.group == b.group;
    };
    const Scene& old = *level.scene;
    if (level.hasUnsavedVolumes || !old.meshes.isCopyOf(scene->meshes) || old.origin != scene->origin ||
        old.warnings != scene->warnings || !std::ranges::equal(old.lamps, scene->lamps, isSameLamp) ||
        !areEqualInParallel(old.areas, scene->areas, isSameArea) ||
        !areEqualInParallel(old.portals, scene->portals, isSamePortal) ||
        !std::ranges::equal(old.instances, scene->instances, isSameInstance))
        return {};
    Level same = level;
    same.scene = std::move(scene);
    return same;
}

}  // namespace lt
