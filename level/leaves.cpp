// Finds the leaves of doors, and measures how far they are open.
//
// A point of the opening is open if any of five lines through it passes the leaves: one straight, and four tilted. For
// a sliding leaf that is the part which it has uncovered. For a hinged one it follows the gap between the leaf's edge
// and the jamb, which is what lets light through, and reaches 1 at about 60 degrees.
#include "level/leaves.h"

#include <set>

#include "base/parallel.h"

namespace lt {
namespace {

/// Leaves fill an opening if they leave less than this of it.
constexpr float kMaxGaps = 0.25f;
/// Of an opening. A leaf that covers only this much more is no more shut: it has moved over a point in a joint.
constexpr float kChink = 0.01f;
/// A leaf may hang this far outside its portal, on the wall's face.
constexpr float kLeafSlack = 0.2f;

/// Points of a portal that no wall covers.
class Aperture {
public:
    Aperture(const Portal& portal, const TriangleSet& fences) : portal_{portal}, fences_{fences} {
        constexpr int kPoints = 256;
        const vec3 half = portal.axes[2] * portal.halfSize.z;
        for (int i = 0; i < kPoints; ++i) {
            const vec2 spread = fract(0.5f + float(i) * vec2{0.7548777f, 0.5698403f});
            const vec3 middle = portal.toWorld({(2.0f * spread - 1.0f) * vec2{portal.halfSize}, 0});
            if (portal.contains(middle) && !fences.blocks(middle - half, middle + half))
                points_.push_back(middle + portal.axes[2] * portal.middle());
        }
    }

    bool empty() const { return points_.empty(); }

    /// The fraction that is open, as far as `reach` beyond the portal.
    float openPast(const TriangleSet& leaves, float reach) const {
        constexpr float kTilt = 0.7f;
        const auto isOpen = [&](vec3 point) {
            return std::ranges::any_of(
                std::array<vec2, 5>{{{0, 0}, {kTilt, 0}, {-kTilt, 0}, {0, kTilt}, {0, -kTilt}}}, [&](vec2 tilt) {
                    const vec3 way = portal_.axes * vec3{tilt, 1};
                    const vec3 far = way * (portal_.halfSize.z + std::abs(portal_.middle()) + reach);
                    const vec3 near = way * portal_.halfSize.z;
                    return !leaves.blocks(point - far, point + far) &&
                           (tilt == vec2{0} || !fences_.blocks(point - near, point + near));
                });
        };
        return float(std::ranges::count_if(points_, isOpen)) / float(std::max<size_t>(points_.size(), 1));
    }
    float openPast(const TriangleSet& leaves) const {
        return openPast(leaves, 2 * std::max(portal_.halfSize.x, portal_.halfSize.y));
    }

    /// The range of z in which most straight lines meet the leaves.
    vec2 depthOf(const TriangleSet& leaves) const {
        const float reach = portal_.halfSize.z + std::abs(portal_.middle()) + kLeafSlack;
        vec2 depth{portal_.middle()};
        for (const int side : {0, 1}) {
            const float sign = side == 0 ? -1 : 1;
            const vec3 out = portal_.axes[2] * (sign * reach);
            std::vector<float> depths;
            for (const vec3 point : points_)
                if (const auto hit = leaves.firstHit(point + out, point - out))
                    depths.push_back(sign * reach * (1 - 2 * hit->fraction));
            std::ranges::sort(depths);
            if (!depths.empty()) depth[side] += depths[depths.size() / 2];
        }
        return depth;
    }

private:
    const Portal& portal_;
    const TriangleSet& fences_;
    std::vector<vec3> points_;
};

/// For one portal, the moving things that touch it in each pose.
using Visitors = std::vector<std::vector<size_t>>;

Leaves measureLeaves(const Scene& scene, const Aperture& aperture, const Visitors& visitors,
                     std::span<const Pose> poses, std::span<const double> times) {
    Leaves leaves{.gaps = kMaxGaps};
    size_t shut = 0;
    for (size_t k = 0; k < poses.size() && leaves.gaps > 0; ++k) {
        if (visitors[k].empty()) continue;
        const float open = aperture.openPast(TriangleSet{posedTriangles(scene, visitors[k], poses[k])}, kLeafSlack);
        if (open < leaves.gaps - (leaves.instances.empty() ? 0 : kChink))
            std::tie(leaves.gaps, leaves.instances, shut) = std::tie(open, visitors[k], k);
    }
    if (leaves.instances.empty()) return {};
    const auto openIn = [&](size_t k, bool opaqueOnly) {
        return aperture.openPast(TriangleSet{posedTriangles(scene, leaves.instances, poses[k], opaqueOnly)});
    };
    leaves.shutTime = leaves.openTime = times[shut];
    leaves.gaps = openIn(shut, false);
    leaves.glass = (openIn(shut, true) - leaves.gaps) / (1 - leaves.gaps);
    leaves.depth = aperture.depthOf(TriangleSet{posedTriangles(scene, leaves.instances, poses[shut])});
    std::pair widest{leaves.gaps, 0.0};
    for (size_t k = 0; k < poses.size(); ++k)
        if (const std::pair own{openIn(k, false), -std::abs(times[k] - leaves.shutTime)}; own > widest)
            std::tie(widest, leaves.openTime) = std::tie(own, times[k]);
    leaves.isAnimated = leaves.openTime != leaves.shutTime;
    return leaves;
}

}  // namespace

std::vector<double> keyTimesOf(const Scene& scene) {
    constexpr size_t kMaxKeys = 96;
    constexpr size_t kMaxKeysOfLeaf = 16;  // a channel with more was sampled by its exporter, or is a camera's
    constexpr int kEvenSteps = 32;
    std::set<double> keys;
    for (const Animation& animation : scene.animations)
        for (const Channel& channel : animation.channels)
            if (channel.times.size() <= kMaxKeysOfLeaf) keys.insert(channel.times.begin(), channel.times.end());
    std::set<double> times{0};
    const size_t stride = keys.size() / kMaxKeys + 1;
    for (size_t i = 0; const double key : keys)
        if (i++ % stride == 0) times.insert(key);
    for (int step = 1; step <= kEvenSteps; ++step) times.insert(double(animationSeconds(scene)) * step / kEvenSteps);
    return {times.begin(), times.end()};
}

std::vector<Triangle> posedTriangles(const Scene& scene, std::span<const size_t> instances, const Pose& pose,
                                     bool opaqueOnly) {
    std::vector<Triangle> triangles;
    for (const size_t index : instances) {
        const Instance& instance = scene.instances[index];
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const Material& material = scene.materials[primitive.material];
            if (opaqueOnly && (material.clear || material.mayHaveHoles())) continue;
            const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, pose);
            const auto corner = [&](size_t i) { return vertices[primitive.indices[i]].position; };
            for (size_t i = 0; i < primitive.indices.size(); i += 3)
                triangles.push_back({{corner(i), corner(i + 1), corner(i + 2)}});
        }
    }
    return triangles;
}

std::vector<Leaves> findLeaves(const Scene& scene, std::span<const Portal> portals, const TriangleSet& fences) {
    std::vector<Leaves> leaves(portals.size());
    std::vector<size_t> moving;
    for (size_t i = 0; i < scene.instances.size(); ++i)
        if (scene.instances[i].role == Role::Dynamic) moving.push_back(i);
    if (moving.empty() || portals.empty()) return leaves;

    const std::vector<double> times = keyTimesOf(scene);
    std::vector<Pose> poses(times.size());
    std::vector<BoxTree> trees(times.size());
    parallelFor(times.size(), [&](size_t k) {
        poses[k] = poseAt(scene, times[k]);
        std::vector<Box> boxes;
        boxes.reserve(moving.size());
        for (const size_t& instance : moving)
            boxes.push_back(boundsOf(posedTriangles(scene, {&instance, 1}, poses[k])));
        trees[k] = BoxTree{boxes};
    });
    parallelFor(portals.size(), [&](size_t p) {
        const Box around = portals[p].bounds().grown(kLeafSlack);
        Visitors visitors(times.size());
        for (size_t k = 0; k < times.size(); ++k)
            trees[k].forEach(around, [&](uint i) { visitors[k].push_back(moving[i]); });
        if (!portals[p].joinsAreas() || std::ranges::all_of(visitors, &std::vector<size_t>::empty)) return;
        if (const Aperture aperture{portals[p], fences}; !aperture.empty())
            leaves[p] = measureLeaves(scene, aperture, visitors, poses, times);
    });
    return leaves;
}

float openingOf(const Leaves& leaves, const Portal& portal, const TriangleSet& fences, const Scene& scene,
                const Pose& pose) {
    const float open = Aperture{portal, fences}.openPast(TriangleSet{posedTriangles(scene, leaves.instances, pose)});
    return glm::mix(leaves.glass, 1.0f, std::max(open - leaves.gaps, 0.0f) / (1 - leaves.gaps));
}

}  // namespace lt
