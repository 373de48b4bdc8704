// Finds the leaves of doors, and measures how far they are open.
//
// A door is as open as the share of the diffuse light through its doorway that gets past its leaves. That is measured
// with lines through the opening in all directions, so a leaf that is swung or tilted shades as much as it really does.
#include "level/zoning/leaves.h"

#include <set>

#include "base/parallel.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// Leaves fill an opening if their outline leaves less than this of it.
constexpr float kMaxGaps = 0.25f;
/// Of an opening. A leaf that covers only this much more is no more shut: it has moved over a point in a joint.
constexpr float kChink = 0.01f;
/// A leaf may hang this far outside its portal, on the wall's face.
constexpr float kLeafSlack = 0.2f;

/// Leaves are a grille if this much of their outline is open, which is more than the slit between two of them is.
constexpr float kMinGrille = 0.04f;
/// Leaves that pass this much when they are most open are out of the way: they reflect most of the rest into the room.
constexpr float kOutOfTheWay = 0.6f;

/// Leaves in a pose.
struct PosedLeaves {
    PosedLeaves(const Scene& scene, std::span<const size_t> instances, const Pose& pose)
        : triangles{posedTriangles(scene, instances, pose)} {
        constexpr int kPoints = 64;
        for (const size_t index : instances) {
            for (const Primitive& primitive : scene.meshes[scene.instances[index].mesh].primitives) {
                const Material& material = scene.materials[primitive.material];
                const bool mayPass = material.isSeeThrough || material.isPartlySeeThrough || material.mayHaveHoles();
                const auto corner = [&](size_t i) { return primitive.vertices[primitive.indices[i]]; };
                for (size_t i = 0; i < primitive.indices.size(); i += 3) {
                    float& filter = filters.emplace_back(0);
                    for (int k = 0; mayPass && k < kPoints; ++k) {
                        const Vertex vertex =
                            interpolate({corner(i), corner(i + 1), corner(i + 2)}, spreadWeights(k, kPoints));
                        filter += luminance(scene.filterAt(material, vertex).value_or(vec3{0})) / kPoints;
                    }
                }
            }
        }
    }

    /// What they let through along a segment; nothing if it misses them.
    std::optional<float> filterAlong(vec3 from, vec3 to) const {
        std::optional<float> least;
        triangles.tree().forEachAlong({from, to}, [&](uint i) {
            if (const float t = triangles.triangles()[i].intersect(from, to - from).value_or(-1); t >= 0 && t <= 1)
                least = std::min(least.value_or(1), filters[i]);
        });
        return least;
    }

    TriangleSet triangles;
    std::vector<float> filters;  ///< by triangle, the mean of what it lets through
};

/// Points of a portal that no wall covers.
class Aperture {
public:
    Aperture(const Portal& portal, const Fences& fences) : portal_{portal} {
        constexpr int kPoints = 1024;
        Random random{1};
        const vec3 half = portal.axes[2] * portal.halfSize.z;
        for (int i = 0; i < kPoints; ++i) {
            const vec2 spread = fract(0.5f + float(i) * vec2{0.7548777f, 0.5698403f});
            const vec3 middle = portal.toWorld({(2.0f * spread - 1.0f) * vec2{portal.halfSize}, 0});
            if (!portal.contains(middle) || fences.blocks(middle - half, middle + half)) continue;
            const vec3 point = points_.emplace_back(middle + portal.axes[2] * portal.middle());
            const vec3 direction = randomDirection(portal.axes[2], random);
            const auto endAt = [&](float z) {
                return point + direction * std::clamp((z - portal.middle()) / dot(direction, portal.axes[2]), -reach(),
                                                      reach());
            };
            if (!fences.blocks(endAt(-portal.halfSize.z), endAt(portal.halfSize.z)))
                lines_.push_back({point, direction, brightnessAlong(direction)});
        }
    }

    bool empty() const { return lines_.empty(); }

    /// The fractions of the opening, seen straight on, that the leaves leave open: in all, and outside their outline.
    vec2 openPast(const TriangleSet& leaves) const {
        const vec3 through = portal_.axes[2] * (portal_.halfSize.z + std::abs(portal_.middle()) + kLeafSlack);
        const Box outline = outlineOf(leaves);
        vec2 open{0};
        for (const vec3 point : points_)
            if (!leaves.blocks(point - through, point + through)) open += vec2{1, !outline.contains(flat(point))};
        return open / float(points_.size());
    }

    /// The fractions of the light that miss the leaves, and that pass through their glass.
    vec2 lightPast(const PosedLeaves& leaves) const {
        vec2 passed{0};
        float all = 0;
        for (const auto& [point, direction, brightness] : lines_) {
            const std::optional<float> filter =
                leaves.filterAlong(point - direction * reach(), point + direction * reach());
            passed += vec2{!filter, filter.value_or(0)} * brightness;
            all += brightness;
        }
        return passed / all;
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
    struct Line {
        vec3 point;
        vec3 direction;
        float brightness;
    };

    float reach() const { return 4 * std::max(portal_.halfSize.x, portal_.halfSize.y) + portal_.halfSize.z; }
    vec3 flat(vec3 point) const { return {vec2{portal_.toLocal(point)}, 0}; }
    Box outlineOf(const TriangleSet& leaves) const {
        Box outline;
        for (const Triangle& triangle : leaves.triangles())
            for (const vec3 corner : triangle.corners) outline.add(flat(corner));
        return outline;
    }

    /// Outdoors, the ground before a door sees about two thirds of the sky, and reflects under half of that.
    float brightnessAlong(vec3 towardsFront) const {
        constexpr float kGround = 0.3f;
        const bool seesGround = portal_.front == AreaId::Exterior
                                    ? towardsFront.y < 0
                                    : portal_.back == AreaId::Exterior && towardsFront.y > 0;
        return seesGround ? kGround : 1;
    }

    const Portal& portal_;
    std::vector<vec3> points_;
    std::vector<Line> lines_;
};

/// For one portal, the moving things that touch it in each pose.
using Visitors = std::vector<std::vector<size_t>>;

Leaves measureLeaves(const Scene& scene, const Aperture& aperture, const Visitors& visitors,
                     std::span<const Pose> poses, std::span<const double> times) {
    constexpr float kMaxOpenOfGrille = 0.95f;
    Leaves leaves;
    vec2 open{kMaxOpenOfGrille};
    size_t shut = 0;
    for (size_t k = 0; k < poses.size() && open.x > 0; ++k) {
        if (visitors[k].empty()) continue;
        const vec2 own = aperture.openPast(TriangleSet{posedTriangles(scene, visitors[k], poses[k])});
        if (own.y < kMaxGaps && own.x < open.x - (leaves.instances.empty() ? 0 : kChink))
            std::tie(open, leaves.instances, shut) = std::tie(own, visitors[k], k);
    }
    if (leaves.instances.empty()) return {};
    const PosedLeaves asShut{scene, leaves.instances, poses[shut]};
    const vec2 passed = aperture.lightPast(asShut);
    leaves.shutTime = leaves.openTime = times[shut];
    leaves.throughBars = open.x - open.y >= kMinGrille ? open.x : 0;
    leaves.throughGlass = passed.y / (leaves.throughBars > 0 ? 1 : std::max(1 - passed.x, kChink));
    leaves.depth = aperture.depthOf(asShut.triangles);
    // Whether they move aside is told by their shape alone, and so is where they are most open.
    std::pair widest{passed.x, 0.0};
    leaves.passing = vec2{passed.x + passed.y};
    for (size_t k = 0; k < poses.size(); ++k) {
        const vec2 light = aperture.lightPast({scene, leaves.instances, poses[k]});
        if (const std::pair own{light.x, -std::abs(times[k] - leaves.shutTime)};
            own > widest && light.x > passed.x + kChink) {
            std::tie(widest, leaves.openTime) = std::tie(own, times[k]);
            leaves.passing.y = light.x + light.y;
        }
    }
    if (widest.first < kOutOfTheWay) leaves.passing.y = 1;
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

std::vector<Triangle> posedTriangles(const Scene& scene, std::span<const size_t> instances, const Pose& pose) {
    std::vector<Triangle> triangles;
    for (const size_t index : instances) {
        const Instance& instance = scene.instances[index];
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, pose);
            const auto corner = [&](size_t i) { return vertices[primitive.indices[i]].position; };
            for (size_t i = 0; i < primitive.indices.size(); i += 3)
                triangles.push_back({{corner(i), corner(i + 1), corner(i + 2)}});
        }
    }
    return triangles;
}

std::vector<Leaves> findLeaves(const Scene& scene, std::span<const Portal> portals, const Fences& fences) {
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

float openingOf(const Leaves& leaves, const Portal& portal, const Fences& fences, const Scene& scene,
                const Pose& pose) {
    constexpr float kOneLine = 0.004f;  // rounding may move one or two past the edge of a leaf
    const vec2 light = Aperture{portal, fences}.lightPast({scene, leaves.instances, pose});
    const float more = light.x + light.y - leaves.passing.x;
    const float open = more > kOneLine ? std::min(more / (1 - leaves.passing.x), 1.0f) : 0;
    // The last of the way, the leaves' reflection makes up for what they still stop.
    const float widest = std::max((leaves.passing.y - leaves.passing.x) / (1 - leaves.passing.x), kOneLine);
    const float madeUp = (1 - widest) * std::pow(std::min(open / widest, 1.0f), 4.0f);
    return glm::mix(std::min(leaves.throughBars + leaves.throughGlass, 1.0f), 1.0f,
                    open > 0 && open > widest - kOneLine ? 1 : open + madeUp);
}

}  // namespace lt
