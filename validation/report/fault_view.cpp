#include "validation/report/fault_view.h"

#include "level/trace/sampling.h"
#include "render/camera.h"
#include "scene/pieces.h"
#include "scene/sections.h"
#include "validation/leaks/moving_leaks.h"

namespace lt {
namespace {

/// The fault's own point first, and then points all along it.
std::vector<vec3> pointsToSee(const Finding& finding) {
    constexpr size_t kMaxLines = 8;
    // A thin wall is fixed on its bright side, and shows on its dark one.
    const bool isThinWall = finding.kind == FindingKind::ThinWall && finding.trail.size() > 1;
    std::vector points{isThinWall ? finding.trail[1] : finding.position};
    for (const Segment& line : std::span{finding.gap}.first(std::min(finding.gap.size(), kMaxLines)))
        for (const float fraction : {0.02f, 0.25f, 0.5f, 0.75f, 0.98f}) points.push_back(line.at(fraction));
    return points;
}

/// The fraction of the points that are in the picture, with nothing but their own wall before them.
float fractionInView(const Tracer& tracer, const Viewpoint& viewpoint, std::span<const vec3> points) {
    constexpr float kWallDepth = 0.35f;
    constexpr ivec2 kShape{120, 100};
    constexpr float kMargin = 6;
    const Camera camera = lookAt(viewpoint.eye, viewpoint.target);
    const auto isInView = [&](vec3 point) {
        const vec3 at = camera.project(point, kShape);
        const float away = distance(point, viewpoint.eye);
        return at.z > 0 && std::min({at.x, at.y, kShape.x - at.x, kShape.y - at.y}) > kMargin &&
               tracer.trace(viewpoint.eye, (point - viewpoint.eye) / away).distance > away - kWallDepth;
    };
    return float(std::ranges::count_if(points, isInView)) / float(points.size());
}

/// How far a camera is from the nearest thing round it and before it, up to an arm's length.
float clearanceAt(const Tracer& tracer, const Viewpoint& viewpoint) {
    constexpr float kEnough = 0.8f;
    const Camera camera = lookAt(viewpoint.eye, viewpoint.target);
    const vec3 ahead = camera.forward();
    float clearance = kEnough;
    for (const vec3 side : {camera.up(), -camera.up(), camera.right(), -camera.right()})
        for (const vec3 direction : {side, normalize(ahead + 0.5f * side)})
            clearance = std::min(clearance, tracer.trace(viewpoint.eye, direction).distance);
    return clearance;
}

}  // namespace

// It tries many places that the air before the fault can see, and scores each as a photographer would.
Viewpoint viewpointOf(const Level& level, const Tracer& tracer, const Finding& finding) {
    constexpr int kTries = 256;
    if (const MovingRoom* room = movingRoomOf(finding, level))
        return viewpointOf(*room->level, Tracer{*room->level}, finding);
    const std::vector<vec3> points = pointsToSee(finding);
    const vec3 start = finding.trail.empty() ? finding.position + vec3{0, 0, 1} : finding.trail.front();
    const vec3 back = finding.trail.size() > 1 && distance(start, finding.trail[1]) > 1e-4f
                          ? normalize(start - finding.trail[1])
                          : vec3{0, 0, 1};
    const vec3 before =
        points[0] + back * std::min(0.25f, 0.5f * tracer.trace(points[0] + back * kLift, back).distance);
    Box extent = finding.gap.empty() ? finding.bounds : Box{};
    for (const vec3 point : points) extent.add(point);
    const float wanted = std::clamp(1.3f * length(extent.size()), 2.5f, finding.gap.empty() ? 5.0f : 12.0f);
    const AreaId room = level.areas->placeAt(start).area;

    Viewpoint best{start, points[0]};
    float bestScore = -kInfinity;
    Random random{1};
    for (int i = 0; i < kTries; ++i) {
        const vec3 from = i % 4 == 3 ? start : before;
        const vec3 direction = randomDirection(back, random);
        const vec3 eye = from + direction * std::min(wanted, 0.88f * tracer.trace(from, direction).distance);
        const float away = distance(eye, points[0]);
        if (away < 0.05f) continue;
        const vec3 offset = (eye - points[0]) / away;
        const Viewpoint tried{eye, i % 2 == 0 || finding.gap.empty() ? points[0] : extent.centre()};
        const float score = 4 * fractionInView(tracer, tried, points) +
                            4 * fractionInView(tracer, tried, std::span{points}.first(1)) +
                            2 * std::min(away / wanted, 1.0f) + 1.5f * dot(offset, back) - 0.7f * std::abs(offset.y) +
                            2 * clearanceAt(tracer, tried) + 3 * float(level.areas->placeAt(eye).area == room);
        if (score > bestScore) std::tie(best, bestScore) = std::pair{tried, score};
    }
    return best;
}

std::vector<Segment> outlineOf(const Level& level, InstanceId instance, const Box& near) {
    constexpr size_t kMaxEdges = 120;
    constexpr size_t kMaxSearched = 20000;  // that are worth searching for creases
    constexpr float kMaxPieceSize = 12;     // a larger node is a part of the level, and no piece of a kit
    const auto [first, last] = level.geometry->surfacesOf(instance);
    std::vector<Triangle> triangles;
    for (size_t s = first; s < last; ++s) triangles.push_back(level.geometry->surfaces[s].triangle);
    if (triangles.size() < kMaxSearched)
        if (std::vector<Segment> creases = creasesOf(triangles); creases.size() <= kMaxEdges) return creases;
    if (const Box all = boundsOf(triangles); maxOf(all.size()) < kMaxPieceSize || near.contains(all)) {
        const mat3 axes = dominantFrame(triangles);
        const auto edges = boxEdges(boundsIn(axes, triangles), axes);
        return {edges.begin(), edges.end()};
    }
    std::erase_if(triangles, [&](const Triangle& triangle) { return !triangle.bounds().overlaps(near); });
    std::vector<Segment> creases = creasesOf(triangles);
    // An edge that only lacks its neighbour, which has just been left out, does not reach the box.
    std::erase_if(creases, [&](const Segment& edge) { return !near.contains(edge.closestPoint(near.centre())); });
    std::ranges::stable_sort(creases, std::greater{}, &Segment::length);
    creases.resize(std::min(creases.size(), kMaxEdges));
    return creases;
}

std::vector<Segment> outlineOfNodes(const Level& level, const Finding& finding) {
    constexpr float kReach = 0.3f;
    constexpr float kSurroundings = 1.5f;
    const Scene& scene = *level.scene;
    Box fault = finding.bounds;
    fault.add(finding.position);
    std::vector<Segment> edges;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        if (std::ranges::count(finding.nodes, scene.nodeName(scene.instances[i].node)) == 0) continue;
        const auto [first, last] = level.geometry->surfacesOf(InstanceId(i));
        const auto touches = [&](const Surface& s) { return s.triangle.bounds().overlaps(fault.grown(kReach)); };
        if (std::ranges::any_of(std::span{level.geometry->surfaces}.subspan(first, last - first), touches))
            std::ranges::copy(outlineOf(level, InstanceId(i), fault.grown(kSurroundings)), std::back_inserter(edges));
    }
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal}) {
        const bool isOfVolumes = finding.kind == FindingKind::BadVolume || finding.kind == FindingKind::BadPortal;
        for (size_t i = 0; isOfVolumes && i < volumeCount(scene, kind); ++i) {
            const Volume& volume = volumeAt(scene, kind, i);
            if (std::ranges::count(finding.nodes, volume.node) > 0 &&
                boundsOf(volume.triangles).overlaps(fault.grown(kSurroundings)))
                std::ranges::copy(creasesOf(volume.triangles), std::back_inserter(edges));
        }
    }
    return edges;
}

}  // namespace lt
