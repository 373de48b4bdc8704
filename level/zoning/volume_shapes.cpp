#include "level/zoning/volume_shapes.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/parallel.h"
#include "level/bounds.h"
#include "level/zoning/map_change.h"
#include "level/zoning/portals.h"

namespace lt {
namespace {

constexpr float kFenceBand = 2.5f * kGrowth;

Box reachOf(const PortalTag& portal) {
    return boundsOf(portal.volume.triangles).grown(kMaxPortalGrowth + kGrowth);
}

/// Tells the surfaces that a question to the area map can run into.
class FenceTest {
public:
    /// It is only asked about surfaces `within` that box.
    FenceTest(std::span<const AreaPart> parts, std::span<const PortalTag> portals, const Box& within) : parts_{parts} {
        std::vector<Box> boxes(parts.size() + portals.size());
        parallelFor(boxes.size(), [&](size_t i) {
            if (i < parts.size() && parts[i].isHandle) return;
            const Box box =
                i < parts.size() ? parts[i].shape.bounds().grown(kFenceBand) : reachOf(portals[i - parts.size()]);
            if (box.overlaps(within)) boxes[i] = box;
        });
        tree_ = BoxTree{boxes};
    }

    bool operator()(const Surface& surface) const {
        const Triangle& t = surface.triangle;
        const auto isNear = [&](uint box) {
            if (box >= parts_.size()) return true;
            const Polyhedron& shape = parts_[box].shape;
            const auto isDeep = [&](vec3 corner) { return shape.nearestFace(corner).height < -kFenceBand; };
            return std::abs(shape.nearestFace(t.centre()).height) < kFenceBand + t.edgeLength(t.longestEdge()) &&
                   !(shape.isConvex() && std::ranges::all_of(t.corners, isDeep));
        };
        return surface.stopsLight() && tree_.any(t.bounds(), isNear);
    }

private:
    std::span<const AreaPart> parts_;
    BoxTree tree_;
};

/// The `earlier` fences, with the surfaces in the `changes` tested again.
Fences fencesAfterEdit(const Fences& earlier, const Geometry& geometry, const BoxTree& changes,
                       std::span<const AreaPart> parts, std::span<const PortalTag> portals) {
    const std::vector<uint> reached = geometry.surfacesIn(changes);
    const auto triangleAt = [&](size_t i) { return geometry.surfaces[reached[i]].triangle; };
    const FenceTest isFence{parts, portals,
                            boundsOver(reached.size(), [&](size_t i) { return triangleAt(i).bounds(); })};
    std::vector<uint> removed;
    std::vector<Fences::Fence> added;
    const auto addIfChanged = [&](size_t i, std::vector<size_t>& list) {
        if (isFence(geometry.surfaces[reached[i]]) != earlier.has(reached[i])) list.push_back(i);
    };
    for (const size_t i : parallelCollect<size_t>(reached.size(), 256, addIfChanged)) {
        if (earlier.has(reached[i]))
            removed.push_back(reached[i]);
        else
            added.push_back({triangleAt(i), reached[i]});
    }
    return earlier.changed(std::move(removed), std::move(added));
}

}  // namespace

Fences findFences(std::span<const Surface> surfaces, std::span<const AreaPart> parts,
                  std::span<const PortalTag> portals) {
    const FenceTest isFence{parts, portals, {vec3{-kInfinity}, vec3{kInfinity}}};
    std::vector<uint> numbers = parallelCollect<uint>(surfaces.size(), 4096, [&](size_t i, std::vector<uint>& list) {
        if (isFence(surfaces[i])) list.push_back(uint(i));
    });
    std::vector<Triangle> triangles;
    resizeInParallel(triangles, numbers.size());
    parallelFor(numbers.size(), [&](size_t i) { triangles[i] = surfaces[numbers[i]].triangle; });
    return {std::move(triangles), std::move(numbers)};
}

VolumeShapes::VolumeShapes(const Scene& scene, std::span<const Surface> surfaces,
                           const std::vector<VolumeParts>& volumes, const std::optional<Earlier>& known)
    : fenceBounds_(volumes.size() + scene.portals.size()), hashes_(fenceBounds_.size()) {
    const VolumeShapes* earlier = known ? &known->shapes : nullptr;
    parallelFor(volumes.size(), [&](size_t v) {
        hashes_[v] = scene.areas[v].volume.inferred ? 1 : 2;
        for (const Polyhedron& part : volumes[v].parts) {
            fenceBounds_[v].add(part.bounds().grown(kFenceBand));
            hashes_[v] = hashShape(part.triangles(), hashes_[v]);
        }
    });
    parallelFor(scene.portals.size(), [&](size_t p) {
        const Volume& volume = scene.portals[p].volume;
        const uint64_t axes =
            XXH64(&volume.worldFromShape, sizeof volume.worldFromShape, volume.inferred && volume.isBox ? 3 : 4);
        fenceBounds_[volumes.size() + p] = reachOf(scene.portals[p]);
        hashes_[volumes.size() + p] = hashShape(volume.triangles, axes);
    });
    const Matches match{earlier ? earlier->hashes_ : std::span<const uint64_t>{}, hashes_};
    std::vector<Box> changed;
    match.forEachUnmatched([&](size_t i) { changed.push_back(earlier->fenceBounds_[i]); },
                           [&](size_t i) { changed.push_back(fenceBounds_[i]); });
    const BoxTree changes{changed};

    std::vector<std::string> names = AreaMap{}.names();
    std::vector<AreaPart> parts;
    for (size_t v = 0; v < volumes.size(); ++v) {
        names.push_back(withoutCopySuffix(scene.areas[v].volume.name));
        for (const Polyhedron& part : volumes[v].parts)
            parts.push_back({AreaId(v + 1), part, scene.areas[v].volume.inferred});
    }
    const Fences fences = known
                              ? fencesAfterEdit(earlier->map_.fences(), known->geometry, changes, parts, scene.portals)
                              : findFences(surfaces, parts, scene.portals);

    const AreaMap* like = earlier ? &earlier->map_ : nullptr;
    const AreaMap bare{names, parts, {}, fences, like};
    std::vector<Portal> portals;
    resizeInParallel(portals, scene.portals.size());
    parallelFor(portals.size(), [&](size_t p) {
        const PortalTag& tag = scene.portals[p];
        // A portal looks out from a box that is turned, and so may stick out of its bounds.
        const Box& reach = fenceBounds_[volumes.size() + p];
        if (!earlier || changes.any(reach.grown(length(reach.size())))) {
            portals[p] = shapePortal(tag, bare);
            return;
        }
        const size_t earlierVolumes = earlier->map_.names().size() - 1;
        Portal& portal = portals[p] = earlier->map_.portals()[match.earlierOf[volumes.size() + p] - earlierVolumes];
        portal.name = tag.volume.name;
        portal.open = tag.open;
        for (AreaId* end : {&portal.back, &portal.front})
            if (*end != AreaId::Exterior) *end = AreaId(match.laterOf[size_t(*end) - 1] + 1);
    });
    for (size_t p = 0; p < portals.size(); ++p)
        if (portals[p].parts.empty())
            throw InputError{scene.path,
                             fmt::format("node '{}': the portal's shape has no opening; give it a width and a height",
                                         scene.portals[p].volume.node)};
    map_ = {std::move(names), std::move(parts), std::move(portals), fences, like};
}

}  // namespace lt
