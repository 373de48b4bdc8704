#include "level/zoning/areas.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "base/assert.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "geometry/union_find.h"
#include "level/solids.h"
#include "level/surfaces.h"
#include "level/zoning/doors.h"
#include "level/zoning/volume_shapes.h"
#include "scene/pose.h"

namespace lt {
namespace {

const std::string kExterior = "exterior";

/// Whether some air on `a`'s boundary leads into both parts without passing a surface or a portal.
bool airMeets(const Polyhedron& a, const Polyhedron& b, const AreaMap& map, const Solids& solids) {
    const Box near = b.bounds().grown(2 * kGrowth);
    const auto meetsAt = [&](vec3 point) {
        if (b.nearestFace(point).height > 2 * kGrowth) return false;
        const vec3 inB = b.pointInside(point, 1.3f * kGrowth);
        const vec3 inA = a.pointInside(inB, 1.3f * kGrowth);
        return a.contains(inA) && b.contains(inB) && map.isClear(inA, inB) && map.portalAt(inA) == kNoPortal &&
               !solids.contains(inA);
    };
    std::vector<Triangle> open = a.triangles();
    while (!open.empty()) {
        const Triangle t = open.back();
        open.pop_back();
        if (!t.bounds().overlaps(near)) continue;
        if (meetsAt(t.centre())) return true;
        if (t.edgeLength(t.longestEdge()) > 0.4f) std::ranges::copy(t.halves(), std::back_inserter(open));
    }
    return false;
}

/// For each volume, the first volume of its area. In `map`, each volume is still an area of its own.
/// Inference has already found that the air of its namesakes meets, if only round a corner.
std::vector<size_t> groupVolumes(const AreaMap& map, const Solids& solids, const Scene& scene) {
    const auto isInferred = [&](const AreaPart& part) { return scene.areas[size_t(part.area) - 1].volume.inferred; };
    std::vector<std::vector<size_t>> met(map.parts().size());
    parallelFor(met.size(), [&](size_t i) {
        const AreaPart& a = map.parts()[i];
        map.partTree().forEach(a.shape.bounds(), [&](uint j) {
            const AreaPart& b = map.parts()[j];
            if (a.area != b.area && map.name(a.area) == map.name(b.area) &&
                (isInferred(a) || isInferred(b) || airMeets(a.shape, b.shape, map, solids)))
                met[i].push_back(size_t(b.area) - 1);
        });
    });
    std::vector<size_t> first(map.names().size() - 1);
    UnionFind sets{first.size()};
    for (size_t i = 0; i < met.size(); ++i)
        for (const size_t other : met[i]) sets.joinUnderLower(size_t(map.parts()[i].area) - 1, other);
    for (size_t volume = 0; volume < first.size(); ++volume) first[volume] = sets.rootOf(volume);
    return first;
}

/// The level's areas by the names that tags may call them.
class AreaNames {
public:
    /// Areas are ordered, and repeats numbered, by name and position, so that the order of nodes changes nothing.
    AreaNames(const AreaMap& volumes, const std::vector<size_t>& firstVolumes, const Scene& scene) : scene_{scene} {
        std::vector<Box> bounds(firstVolumes.size());
        for (const AreaPart& part : volumes.parts())
            bounds[firstVolumes[size_t(part.area) - 1]].add(part.shape.bounds());
        std::vector<std::tuple<std::string_view, float, float, float, size_t>> ordered;
        for (size_t v = 0; v < bounds.size(); ++v) {
            const vec3 at = round(bounds[v].centre() * 10.0f);
            if (firstVolumes[v] == v && volumes.names()[v + 1] != kExterior)
                ordered.emplace_back(volumes.names()[v + 1], at.x, at.z, at.y, v);
        }
        std::ranges::sort(ordered);
        ofVolume_.resize(firstVolumes.size() + 1);
        std::unordered_set<std::string> taken;  // most levels repeat no name
        byName_.reserve(ordered.size());
        for (const auto& key : ordered) {
            const size_t v = std::get<size_t>(key);
            const std::string& drawn = volumes.names()[v + 1];
            std::vector<AreaId>& namesakes = byName_[drawn];
            if (!namesakes.empty() && taken.empty()) taken.insert(volumes.names().begin(), volumes.names().end());
            std::string name = drawn;
            for (size_t number = namesakes.size() + 1; !namesakes.empty() && !taken.insert(name).second; ++number)
                name = fmt::format("{} {}", drawn, number);
            ofVolume_[v + 1] = namesakes.emplace_back(AreaId(names.size()));
            if (name != drawn) byName_[name] = {ofVolume_[v + 1]};
            names.push_back(name);
            bounds_.push_back(bounds[v]);
        }
        for (size_t v = 0; v < firstVolumes.size(); ++v) ofVolume_[v + 1] = ofVolume_[firstVolumes[v] + 1];
    }

    AreaId ofVolume(AreaId volume) const { return ofVolume_[size_t(volume)]; }

    float distanceTo(AreaId area, vec3 point) const {
        const Box& box = bounds_[size_t(area)];
        return area == AreaId::Exterior
                   ? 0
                   : distance(point, clamp(point, box.min, box.max)) + 0.001f * distance(point, box.centre());
    }

    /// A name that no area has is an error. But where areas are inferred nobody could have known theirs, and extras may
    /// be another tool's.
    bool isUsable(const std::string& name, const std::string& user, Level& level, bool isFromExtras = false) const {
        if (byName_.contains(name) || byName_.contains(withoutCopySuffix(name))) return true;
        if (isFromExtras) {
            level.warnings.push_back(fmt::format("{} '{}', and no area has that name, so that is ignored{}", user, name,
                                                 didYouMean(name, names)));
            return false;
        }
        if (std::ranges::none_of(scene_.areas, [](const AreaTag& tag) { return tag.volume.inferred; })) return true;
        level.warnings.push_back(
            fmt::format("{} '{}', which is none of the inferred areas, so that is ignored", user, name));
        return false;
    }

    /// Of areas that share the name, the nearest that is not `except`.
    AreaId find(const std::string& name, vec3 near, const std::string& user, std::optional<AreaId> except = {}) const {
        auto found = byName_.find(name);
        if (found == byName_.end()) found = byName_.find(withoutCopySuffix(name));
        if (found == byName_.end()) {
            const std::string guess = didYouMean(name, names);
            throw InputError{scene_.path,
                             fmt::format("{} '{}', but no area has that name{}", user, name,
                                         guess.empty() ? fmt::format("; use one of {:.200}",
                                                                     fmt::format("{}", fmt::join(names, ", ")))
                                                       : guess)};
        }
        return std::ranges::min(found->second, {},
                                [&](AreaId area) { return area == except ? kInfinity : distanceTo(area, near); });
    }

    std::vector<std::string> names{kExterior};

private:
    const Scene& scene_;
    std::vector<AreaId> ofVolume_;
    std::vector<Box> bounds_{Box{}};
    std::unordered_map<std::string, std::vector<AreaId>> byName_{{kExterior, {AreaId::Exterior}}};
};

void join(Portal& portal, const PortalTag& tag, const AreaNames& areas, Level& level) {
    portal.back = areas.ofVolume(portal.back);
    portal.front = areas.ofVolume(portal.front);
    const std::string user = tag.joins.empty() ? "" : fmt::format("node '{}': the portal joins", tag.volume.node);
    if (tag.joins.empty() || !areas.isUsable(tag.joins[0], user, level) || !areas.isUsable(tag.joins[1], user, level)) {
        if (!portal.joinsAreas())
            level.warnings.push_back(
                fmt::format("node '{}': the portal does not lie between two areas, so it passes no light; "
                            "move it into its opening or give it 'joins'",
                            tag.volume.node));
        return;
    }
    const AreaId a = areas.find(tag.joins[0], portal.centre, user);
    const AreaId b = areas.find(tag.joins[1], portal.centre, user, a);
    if (a == b)
        throw InputError{level.scene->path,
                         fmt::format("{} '{}' to itself; name two different areas", user, tag.joins[0])};
    const auto backness = [&](AreaId area) {
        const float found = area == AreaId::Exterior ? 0 : float(area == portal.back) - float(area == portal.front);
        const vec3 end = portal.axes[2] * portal.halfSize.z;
        return 1000 * found + areas.distanceTo(area, portal.centre + end) - areas.distanceTo(area, portal.centre - end);
    };
    std::tie(portal.back, portal.front) = backness(a) >= backness(b) ? std::pair{a, b} : std::pair{b, a};
}

void forceAreas(Level& level, std::span<const Surface> surfaces, const AreaNames& areas) {
    const Scene& scene = *level.scene;
    std::optional<Pose> rest;
    level.forcedAreas.resize(scene.instances.size());
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (instance.forcedArea.empty()) continue;
        const std::string user = fmt::format("node '{}': its visArea is", scene.nodeName(instance.node));
        if (!areas.isUsable(instance.forcedArea, user, level, instance.isForcedByExtras)) continue;
        const Box bounds = boundsOfInstance(surfaces, InstanceId(i));
        if (bounds.empty() && !rest) rest = restPose(scene);
        level.forcedAreas[i] = areas.find(
            instance.forcedArea, bounds.empty() ? vec3{rest->worldFromNode[instance.node][3]} : bounds.centre(), user);
    }
}

}  // namespace

std::vector<VolumeParts> areaVolumes(const Scene& scene, std::vector<std::string>& warnings) {
    if (scene.areas.size() >= kMaxAreas || scene.portals.size() > kMaxPortals)
        throw InputError{scene.path, fmt::format("it has over {} area volumes or {} portals; split the level",
                                                 kMaxAreas - 1, kMaxPortals)};
    std::vector<VolumeParts> volumes(scene.areas.size());
    parallelFor(volumes.size(), [&](size_t i) { volumes[i] = partsOf(scene.areas[i].volume); });
    for (size_t i = 0; i < volumes.size(); ++i)
        if (volumes[i].hasHoles)
            warnings.push_back(
                fmt::format("node '{}': the area's mesh is open, so the box round it stands in; close its holes",
                            scene.areas[i].volume.node));
    return volumes;
}

void adoptAreas(Level& level, std::shared_ptr<const AreaMap> areas) {
    const Scene& scene = *level.scene;
    const std::vector<std::string>& names = areas->names();
    level.cellSizes.resize(names.size());
    level.inferredAreas.assign(names.size(), true);
    level.inferredAreas[0] = false;
    size_t next = 0;  // the scene's own volumes come first
    for (const AreaTag& tag : scene.areas) {
        level.volumeAreas.push_back(next < areas->parts().size() ? areas->parts()[next].area : AreaId::Exterior);
        for (size_t left = partsOf(tag.volume).parts.size(); left > 0 && next < areas->parts().size(); --left, ++next)
            if (!tag.volume.inferred) level.inferredAreas[size_t(areas->parts()[next].area)] = false;
    }
    for (const Instance& instance : scene.instances) {
        const auto named = std::ranges::find(names, withoutCopySuffix(instance.forcedArea));
        level.forcedAreas.push_back(named == names.end() ? std::nullopt : std::optional{AreaId(named - names.begin())});
    }
    level.leaves = leavesOfDoors(scene, *areas);
    level.areas = std::move(areas);
}

bool fitsSurfaces(const AreaMap& map, const Scene& scene) {
    constexpr float kSamePlace = 1e-4f;
    const auto holds = [](const Fences& set, const Fences& others) {
        return std::ranges::all_of(others.triangles(), [&](const Triangle& other) {
            return set.any(other.bounds().grown(kSamePlace), [&](const Triangle& own, uint) {
                return distance(own[0], other[0]) < kSamePlace && distance(own.centre(), other.centre()) < kSamePlace;
            });
        });
    };
    const std::vector<Surface> surfaces = placeSurfaces(scene);
    std::vector<Triangle> all;
    all.reserve(surfaces.size());
    for (const Surface& surface : surfaces) all.push_back(surface.triangle);
    return holds(Fences{std::move(all)}, map.fences()) && holds(map.fences(), findFences(surfaces, map.parts()));
}

void findAreas(Level& level, std::span<const Surface> surfaces, const Solids& solids,
               const std::vector<VolumeParts>& volumes, const VolumeShapes* earlier) {
    const Scene& scene = *level.scene;
    LT_ASSERT(volumes.size() == scene.areas.size());
    level.shapes = std::make_shared<VolumeShapes>(
        scene, surfaces, volumes,
        earlier ? std::optional<VolumeShapes::Earlier>{{*earlier, *level.geometry}} : std::nullopt);
    const AreaMap& ungrouped = level.shapes->map();
    std::vector<AreaPart> parts = ungrouped.parts();
    std::vector<Portal> portals;
    resizeInParallel(portals, ungrouped.portals().size());
    parallelFor(portals.size(), [&](size_t i) { portals[i] = ungrouped.portals()[i]; });
    const AreaNames areas{ungrouped, groupVolumes(ungrouped, solids, scene), scene};
    for (AreaPart& part : parts) part.area = areas.ofVolume(part.area);
    for (size_t i = 0; i < portals.size(); ++i) join(portals[i], scene.portals[i], areas, level);
    level.leaves = makeDoors(scene, portals, ungrouped.fences());
    forceAreas(level, surfaces, areas);

    level.cellSizes.resize(areas.names.size());
    level.inferredAreas.assign(areas.names.size(), true);
    level.inferredAreas[0] = false;
    for (size_t v = 0; v < volumes.size(); ++v) {
        const auto area = size_t(level.volumeAreas.emplace_back(areas.ofVolume(AreaId(v + 1))));
        if (!scene.areas[v].volume.inferred) level.inferredAreas[area] = false;
        std::optional<float>& size = level.cellSizes[area];
        if (const std::optional<float> own = scene.areas[v].cellSize) size = std::min(*own, size.value_or(*own));
    }
    level.areas =
        std::make_shared<AreaMap>(areas.names, std::move(parts), std::move(portals), ungrouped.fences(), &ungrouped);
}

}  // namespace lt
