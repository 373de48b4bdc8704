#include "pipeline/stored_bake.h"

#include <fmt/core.h>

#include "air/rooms/shut_leaves.h"
#include "bake/baker.h"
#include "bake/parts/ledges.h"
#include "base/error.h"
#include "base/files.h"
#include "level/zoning/areas.h"
#include "lsao/bake_file.h"
#include "pipeline/volume_order.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

bool saysItInferred(const Bake& bake) {
    return bake.settings.find(kInferredKey) != std::string::npos;
}

/// Whether the bake has volumes besides the scene's own.
bool hasInferredVolumes(const Bake& bake, const Scene& scene) {
    return saysItInferred(bake) || (scene.areas.empty() && !bake.areas->parts().empty());
}

/// Version 0.1.0 hashed the volumes that it inferred, which no later version can make again. The surfaces that such a
/// bake holds can be checked; its materials, and props far from the walls, cannot.
bool hasScenesWalls(const Bake& bake, const Scene& scene) {
    const auto isInferredName = [](const std::string& name) { return name == "exterior" || name.starts_with("room_"); };
    return !saysItInferred(bake) && hasInferredVolumes(bake, scene) && bake.origin == scene.origin &&
           std::ranges::all_of(bake.areas->names(), isInferredName) && fitsSurfaces(*bake.areas, scene);
}

bool isMadeFrom(const Bake& bake, uint64_t surfaceHash, uint64_t savedVolumeHash) {
    return bake.sceneHash == surfaceHash + savedVolumeHash;
}

/// Version 0.1.0 had no doors, and no colour layers.
bool predatesDoors(const Bake& bake) {
    return bake.settings.find("colorLayers") == std::string::npos;
}

/// A leaf that moves is in no hash, so the bake's portals are searched for leaves.
bool hasScenesDoors(const Bake& bake, const Scene& scene) {
    const AreaMap& map = *bake.areas;
    const std::vector<Leaves> leaves = findLeaves(scene, map.portals(), map.fences());
    for (size_t p = 0; p < leaves.size(); ++p) {
        const Portal& portal = map.portals()[p];
        const bool isTagged = std::ranges::any_of(
            scene.portals, [&](const PortalTag& tag) { return tag.door && tag.volume.name == portal.name; });
        const bool hasLeaf = portal.joinsAreas() && leaves[p].makeDoor();
        if (!isTagged && hasLeaf != portal.firstOpening.has_value()) return false;
    }
    if (!hasInferredVolumes(bake, scene) || scene.animations.empty()) return true;

    // A new leaf may also stand where the bake has no portal, as across a corridor. Only inference can tell it from a
    // cupboard's.
    const auto isInPortal = [&](vec3 point) { return map.portalTree().any(Box{point, point}.grown(kGrowth)); };
    const Level asTagged = levelWithAreas(std::make_shared<Scene>(scene), {}, bake.areas);
    if (std::ranges::all_of(panesOfShutLeaves(*asTagged.geometry), isInPortal, &Triangle::centre)) return true;
    const OpenedLevel inferred = openLevel(scene, {}, InferScope::NewRooms, {}, {}, asTagged.geometry);
    const AreaMap& fresh = *inferred.level->areas;
    return std::ranges::all_of(fresh.doors(), [&](PortalId door) { return isInPortal(fresh.portals()[door].centre); });
}

}  // namespace

Bake readBake(const std::filesystem::path& file) {
    try {
        return decodeBake(readFile(file));
    } catch (const BakeFileError& error) {
        throw InputError{file, error.what()};
    }
}

std::optional<std::string> staleness(const Bake& bake, const std::filesystem::path& file, const Scene& scene,
                                     const Warn& warn) {
    const uint64_t surfaceHash = hashSurfaces(scene);
    const bool isSame = isMadeFrom(bake, surfaceHash, hashVolumes(scene));
    if (isSame || isMadeFrom(bake, surfaceHash - hashFilters(scene), hashVolumes(scene))) {
        if (!predatesDoors(bake) && !hasScenesDoors(bake, scene))
            return fmt::format("{}: the bake is stale: its doors are not those that {} has now; bake it again",
                               file.string(), scene.path.string());
        if (!isSame)
            warn(
                fmt::format("{}: it was baked with clear glass; bake it again for the glass to dim the light, or set "
                            "scene.clearGlass",
                            file.string()));
        return {};
    }
    if (!hasScenesWalls(bake, scene))
        return fmt::format("{}: the bake is stale: it was not made from {} as that now is; bake it again",
                           file.string(), scene.path.string());
    warn(fmt::format("{}: version 0.1.0 baked it with inferred areas, so only its walls could be checked against {}",
                     file.string(), scene.path.string()));
    return {};
}

OpenedLevel openWithBake(Scene tagged, const std::filesystem::path& file, const Progress& progress, const Warn& warn) {
    const Bake stored = readBake(file);
    if (const auto stale = staleness(stored, file, tagged, warn)) throw InputError{*stale};
    orderVolumesAs(*stored.areas, tagged);
    const auto scene = std::make_shared<Scene>(std::move(tagged));
    if (hasInferredVolumes(stored, *scene)) return OpenedLevel{resolveLevel(scene, progress, {.areas = stored.areas})};
    Level level = resolveLevel(scene, progress);
    if (level.areas->doors() == stored.areas->doors()) return OpenedLevel{std::move(level)};
    warn(fmt::format("{}: its doors are not those that the scene has now; bake it again to have them move",
                     file.string()));
    return OpenedLevel{resolveLevel(scene, progress, {level.geometry, stored.areas})};
}

bool adoptBake(Bake& bake, const Level& level) {
    const uint64_t surfaceHash = level.surfaceHash();
    if (!isMadeFrom(bake, surfaceHash, level.savedVolumeHash) || !haveSameNumbers(*bake.areas, *level.areas) ||
        bake.areas->doors() != level.areas->doors() || !fitsLedges(bake, Tracer{level}))
        return false;
    bake.areas = level.areas;
    bake.surfaceHash = surfaceHash;
    bake.volumeHash = hashVolumes(*level.scene);
    return true;
}

std::optional<Bake> withOtherNames(const Bake& bake, const Level& from, const Level& to) {
    constexpr float kRounding = 0.002f;  // of the numbers in a side file, where inferred volumes go with the first edit
    const auto isSameShape = [](const Polyhedron& a, const Polyhedron& b) {
        return std::ranges::equal(a.triangles(), b.triangles(), [](const Triangle& own, const Triangle& other) {
            return std::ranges::equal(own.corners, other.corners,
                                      [](vec3 p, vec3 q) { return distance(p, q) < kRounding; });
        });
    };
    const size_t areaCount = to.areas->names().size();
    if (from.geometry != to.geometry || from.volumeAreas.size() != to.volumeAreas.size() ||
        from.areas->names().size() != areaCount)
        return {};
    // Areas are numbered in the order of their names, so one is known by its volumes.
    std::vector<AreaId> newIds(areaCount, AreaId::Exterior);
    for (size_t i = 0; i < to.volumeAreas.size(); ++i) newIds[size_t(from.volumeAreas[i])] = to.volumeAreas[i];
    const auto newId = [&](AreaId old) { return newIds[size_t(old)]; };
    const auto shapesByArea = [&](const Level& level, const auto& idOf) {
        std::vector<std::vector<const AreaPart*>> parts(areaCount);
        for (const AreaPart& part : level.areas->parts()) parts[size_t(idOf(part.area))].push_back(&part);
        return parts;
    };
    const auto areSameParts = [&](const std::vector<const AreaPart*>& own, const std::vector<const AreaPart*>& other) {
        return std::ranges::equal(own, other, [&](const AreaPart* a, const AreaPart* b) {
            return a->isHandle == b->isHandle && isSameShape(a->shape, b->shape);
        });
    };
    const auto isSamePortal = [&](const Portal& a, const Portal& b) {
        return newId(a.back) == b.back && newId(a.front) == b.front && a.open == b.open &&
               a.isInferred == b.isInferred && a.firstOpening == b.firstOpening &&
               std::ranges::equal(a.parts, b.parts, isSameShape);
    };
    const auto isSameForcing = [&](std::optional<AreaId> a, std::optional<AreaId> b) {
        return a ? newId(*a) == b : !b;
    };
    if (!areEqualInParallel(from.areas->portals(), to.areas->portals(), isSamePortal) ||
        !areEqualInParallel(shapesByArea(from, newId), shapesByArea(to, std::identity{}), areSameParts) ||
        !std::ranges::equal(from.forcedAreas, to.forcedAreas, isSameForcing))
        return {};

    auto layout = std::make_shared<CellLayout>(*bake.layout);
    for (size_t old = 0; old < areaCount; ++old) {
        if (from.cellSizes[old] != to.cellSizes[size_t(newIds[old])]) return {};
        layout->grids[size_t(newIds[old])] = bake.layout->grids[old];
    }
    std::ranges::transform(to.areas->portals(), layout->portals.begin(), blendingOf);
    Bake renamed = bake;
    renamed.areas = to.areas;
    renamed.layout = std::move(layout);
    const auto forcedArea = &Instance::forcedArea;
    if (!std::ranges::equal(from.scene->instances, to.scene->instances, {}, forcedArea, forcedArea))
        renamed.surfaceHash = to.surfaceHash();
    renamed.volumeHash = hashVolumes(*to.scene);
    renamed.sceneHash = renamed.surfaceHash + to.savedVolumeHash;
    Json settings = parseJson(bake.settings, "the bake's settings");
    settings.erase(kInferredKey);
    if (to.hasUnsavedVolumes) settings[kInferredKey] = true;
    renamed.settings = settings.dump();
    return renamed;
}

std::optional<StoredBake> findStoredBake(const OpenedLevel& opened, const BakeSettings& settings, const Bake* given,
                                         const Warn& warn) {
    const auto from = [&](Bake bake, const std::string& where) -> std::optional<StoredBake> {
        BakeSettings own = settingsOf(bake);
        if (settings.generator == GeneratorKind::Auto) own.generator = GeneratorKind::Auto;
        if (own != settings || !adoptBake(bake, *opened.level)) return {};
        std::string summary = fmt::format("{} cells, from {}", bake.layout->cellCount, where);
        return StoredBake{std::move(bake), std::move(summary)};
    };
    if (given) {
        if (auto found = from(*given, "the file that was given")) return found;
        warn("The bake that was given has other areas or settings than the level, so it is baked again.");
    }
    if (std::optional<Bake> saved = opened.cache.findSavedBake(*opened.level, settings)) {
        if (auto found = from(std::move(*saved), "when the level was saved")) {
            found->isWhole = false;
            return found;
        }
    }
    const std::filesystem::path beside = std::filesystem::path{opened.level->scene->path}.replace_extension(".lsao");
    try {
        if (std::error_code missing; exists(beside, missing))
            if (auto found = from(decodeBake(readFile(beside)), beside.filename().string())) return found;
    } catch (const std::runtime_error& error) {
        warn(fmt::format("{} was not used: {}", beside.filename().string(), error.what()));
    }
    std::optional<Bake> cached = opened.cache.findBake(*opened.level, settings);
    if (!cached) return {};
    std::string summary = fmt::format("{} cells, from the cache", cached->layout->cellCount);
    return StoredBake{std::move(*cached), std::move(summary)};
}

}  // namespace lt
