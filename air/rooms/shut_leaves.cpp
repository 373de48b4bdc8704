#include "air/rooms/shut_leaves.h"

#include "base/parallel.h"
#include "level/zoning/leaves.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// An oriented box, whose z is its thinnest way.
struct LeafSlab {
    mat3 axes;
    vec3 centre;
    vec3 half;
};

std::optional<LeafSlab> slabOf(std::span<const Triangle> triangles) {
    constexpr float kMinSide = 0.4f;
    constexpr float kMaxThickness = 0.35f;  // of its narrower side, with its handles
    if (triangles.empty()) return {};
    const mat3 frame = dominantFrame(triangles);
    const vec3 size = boundsIn(frame, triangles).size();
    const int z = smallestAxis(size);
    const mat3 axes{frame[(z + 1) % 3], frame[(z + 2) % 3], frame[z]};
    const Box box = boundsIn(axes, triangles);
    const float narrower = std::min(box.size().x, box.size().y);
    if (narrower < kMinSide || box.size().z > kMaxThickness * narrower) return {};
    return LeafSlab{axes, axes * box.centre(), box.size() / 2.0f};
}

/// How far the four edges are from a frame, in all. Nothing if under three have one, as even half of a double door has,
/// or if there is no room on one side.
std::optional<float> misfitOf(const LeafSlab& slab, const Geometry& geometry) {
    constexpr float kMaxGap = 0.08f;
    constexpr float kMinRoom = 0.5f;
    const RayCaster& tracer = *geometry.caster;
    if (geometry.solids->contains(slab.centre)) return {};
    for (const float sign : {-1.0f, 1.0f})
        if (tracer.trace(slab.centre, slab.axes[2] * sign).distance < kMinRoom) return {};
    int framed = 0;
    float misfit = 0;
    for (int edge = 0; edge < 4; ++edge) {
        const vec3 out = slab.axes[edge / 2] * (edge % 2 == 0 ? 1.0f : -1.0f);
        const Hit frame = tracer.trace(slab.centre, out);
        const float gap = frame.distance - slab.half[edge / 2];
        framed += int(std::abs(gap) < kMaxGap);
        // The hinge's edge is as near to its jamb at any angle, so it also counts how square it stands to that.
        misfit += std::abs(gap) < kMaxGap ? std::abs(gap) + kMaxGap * length(cross(frame.normal, out)) : 2 * kMaxGap;
    }
    return framed >= 3 ? std::optional{misfit} : std::nullopt;
}

}  // namespace

std::vector<Triangle> panesOfShutLeaves(const Geometry& geometry) {
    const Scene& scene = *geometry.scene;
    const std::vector<bool> moved = findMovedNodes(scene);
    std::vector<size_t> candidates;
    for (size_t i = 0; i < scene.instances.size(); ++i)
        if (scene.instances[i].role == Role::Dynamic && moved[scene.instances[i].node]) candidates.push_back(i);
    if (candidates.empty()) return {};

    std::vector<std::optional<LeafSlab>> shut(candidates.size());
    std::vector<float> misfits(candidates.size(), kInfinity);
    for (const double time : keyTimesOf(scene)) {
        const Pose pose = poseAt(scene, time);
        parallelFor(candidates.size(), [&](size_t i) {
            const std::optional<LeafSlab> slab = slabOf(posedTriangles(scene, {&candidates[i], 1}, pose));
            const std::optional<float> misfit = slab ? misfitOf(*slab, geometry) : std::nullopt;
            if (misfit && *misfit < misfits[i]) std::tie(shut[i], misfits[i]) = std::tie(slab, *misfit);
        });
    }
    std::vector<Triangle> panes;
    for (const std::optional<LeafSlab>& slab : shut) {
        if (!slab) continue;
        constexpr float kOverlap = 0.02f;  // so that the two halves of a double door meet
        const auto at = [&](float x, float y) {
            return slab->centre + slab->axes * (vec3{x, y, 0} * (slab->half + kOverlap));
        };
        panes.push_back({{at(-1, -1), at(1, -1), at(1, 1)}});
        panes.push_back({{at(-1, -1), at(1, 1), at(-1, 1)}});
    }
    return panes;
}

}  // namespace lt
