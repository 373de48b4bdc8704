#include "level/zoning/volume_shapes.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/parallel.h"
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
    FenceTest(std::span<const AreaPart> parts, std::span<const PortalTag> portals) : parts_{parts} {
        std::vector<Box> boxes;
        boxes.reserve(parts.size() + portals.size());
        for (const AreaPart& part : parts)
            boxes.push_back(part.isHandle ? Box{} : part.shape.bounds().grown(kFenceBand));
        for (const PortalTag& portal : portals) boxes.push_back(reachOf(portal));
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

TriangleSet trianglesWhere(std::span<const Surface> surfaces, const auto& isWanted) {
    return TriangleSet{parallelCollect<Triangle>(surfaces.size(), 4096, [&](size_t i, std::vector<Triangle>& list) {
        if (isWanted(i)) list.push_back(surfaces[i].triangle);
    })};
}

}  // namespace

TriangleSet findFences(std::span<const Surface> surfaces, std::span<const AreaPart> parts) {
    const FenceTest isFence{parts, {}};
    return trianglesWhere(surfaces, [&](size_t i) { return isFence(surfaces[i]); });
}

VolumeShapes::VolumeShapes(const Scene& scene, std::span<const Surface> surfaces,
                           const std::vector<VolumeParts>& volumes, const VolumeShapes* earlier)
    : fenceBounds_(volumes.size() + scene.portals.size()),
      hashes_(fenceBounds_.size()),
      isFence_{earlier ? earlier->isFence_ : std::vector<uint8_t>(surfaces.size())} {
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
    if (!changed.empty()) {
        const FenceTest isFence{parts, scene.portals};
        parallelFor(surfaces.size(), [&](size_t i) {
            if (changes.any(surfaces[i].triangle.bounds())) isFence_[i] = isFence(surfaces[i]);
        });
    }
    const TriangleSet fences = earlier && isFence_ == earlier->isFence_
                                   ? earlier->map_.fences()
                                   : trianglesWhere(surfaces, [&](size_t i) { return isFence_[i] != 0; });

    const AreaMap* like = earlier ? &earlier->map_ : nullptr;
    const AreaMap bare{names, parts, {}, fences, like};
    std::vector<Portal> portals(scene.portals.size());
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
