// A flipped face is one whose back a player can see. So the search looks round from where people can stand, and then
// measures each back that it has hit from the eye that sees the most of it.
#include <fmt/core.h>

#include <map>

#include "base/parallel.h"
#include "base/spiral.h"
#include "geometry/groups.h"
#include "validation/advice.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

constexpr float kMinErrorArea = 0.1f;  ///< square metres
/// Less than this is a glimpse into a joint between two pieces, which reads as a shadow.
constexpr float kMinWarningArea = 0.03f;
/// A larger instance is a whole level in one mesh, and may have several faults.
constexpr float kMaxPieceSize = 25;

struct BackHit {
    vec3 point;
    vec3 eye;
    AreaId room;
};

/// Whether an engine, which culls backs and knows nothing of turned pieces, would draw nothing where the ray ends. One
/// of the `fronts` may lie in the same place, and cover it.
bool showsHole(const LeakSearch& search, const TriangleSet& fronts, vec3 eye, vec3 direction, const Hit& hit) {
    if (hit.kind == Hit::Kind::Sky) return false;
    const Surface& surface = search.surfaceHit(hit);
    if (surface.doubleSided || surface.isCutOut || hit.isBack() == surface.isTurned) return false;
    if (hit.kind == Hit::Kind::SolidBack && !surface.isOpen) return false;  // a tie where two solids touch
    constexpr float kSameFacing = 0.99f;
    const auto covers = [&](uint index) {
        const Triangle& front = fronts.triangles()[index];
        return dot(front.normal(), hit.normal) > kSameFacing && length(front.offsetFrom(hit.point)) < kLift;
    };
    if (fronts.tree().any(Box{hit.point, hit.point}.grown(kLift), covers)) return false;
    return !search.survey.firstPortal(eye, direction, hit.distance - kGrowth);
}

std::map<InstanceId, std::vector<BackHit>> backsByInstance(const LeakSearch& search, const TriangleSet& fronts) {
    constexpr int kRays = 192;
    std::vector<std::vector<std::pair<InstanceId, BackHit>>> byRoom(search.map.names().size());
    parallelFor(byRoom.size(), search.progress, "checking faces", [&](size_t area) {
        for (const vec3 eye : search.survey.room(AreaId(area)).eyes) {
            Random random{seedAt(eye)};
            for (int i = 0; i < kRays; ++i) {
                const vec3 direction = randomDirection(random);
                if (const Hit hit = search.tracer.trace(eye, direction); showsHole(search, fronts, eye, direction, hit))
                    byRoom[area].push_back({search.surfaceHit(hit).instance, {hit.point, eye, AreaId(area)}});
            }
        }
    });
    std::map<InstanceId, std::vector<BackHit>> backs;
    for (const auto& room : byRoom)
        for (const auto& [instance, back] : room) backs[instance].push_back(back);
    return backs;
}

/// What one eye sees of a fault.
struct View {
    BackHit from;
    std::vector<vec3> points;
    float area = 0;
    float solidAngle = 0;
    float turnedArea = 0;  ///< the part that is of a solid, and inside out
};

/// Sends a cone of rays at the box. Each that ends on the fault stands for its part of the cone.
View measure(const LeakSearch& search, const TriangleSet& fronts, InstanceId instance, const Box& box,
             const BackHit& from) {
    constexpr int kRays = 1500;
    constexpr float kMinCosine = 0.3f;  // a face seen edge on counts for little more than it shows
    const vec3 offset = box.centre() - from.eye;
    const float sine = length(box.size()) / 2 / length(offset);
    const float rim = sine < 1 ? std::sqrt(1 - sine * sine) : -1;
    const mat3 axes = sine < 1 ? frameAround(normalize(offset)) : mat3{1};
    const float each = 2 * kPi * (1 - rim) / kRays;
    View view{from};
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = axes * spiralOnSphere(i, kRays, 1, rim);
        const Hit hit = search.tracer.trace(from.eye, direction);
        if (!showsHole(search, fronts, from.eye, direction, hit) || search.surfaceHit(hit).instance != instance ||
            !box.contains(hit.point))
            continue;
        const float area = each * hit.distance * hit.distance / std::max(-dot(direction, hit.normal), kMinCosine);
        view.points.push_back(hit.point);
        view.solidAngle += each;
        view.area += area;
        if (search.surfaceHit(hit).isTurned) view.turnedArea += area;
    }
    return view;
}

std::optional<Finding> describe(const LeakSearch& search, const TriangleSet& fronts, InstanceId instance,
                                std::vector<BackHit> backs, bool isWhole) {
    constexpr size_t kEyesTried = 3;
    const Box bounds = boundsOf(pointsOf(backs));
    std::ranges::stable_sort(backs, {}, [](const BackHit& g) { return distance(g.eye, g.point); });
    View view;
    for (size_t i = 0; i < std::min(kEyesTried, backs.size()); ++i) {
        View other = measure(search, fronts, instance, bounds.grown(0.35f), backs[i * backs.size() / (2 * kEyesTried)]);
        if (other.area > view.area) view = std::move(other);
    }
    if (view.area < kMinWarningArea) return {};

    const Survey::Room& room = search.survey.room(view.from.room);
    const float lost =
        room.albedo * std::min((view.area - view.turnedArea) / room.surface, 1.0f);  // a back reflects nothing
    const vec3 position = view.points[mostCentral(view.points)];
    Finding finding{.kind = FindingKind::FlippedFace,
                    .isError = view.area > kMinErrorArea,
                    .area = search.map.name(view.from.room),
                    .position = position,
                    .bounds = bounds,
                    .stops = -std::log2(1 - lost / (1.001f - room.albedo + lost)),
                    .nodes = {search.nodeOfInstance(instance)},
                    .trail = {view.from.eye, position},
                    .onScreen = std::min(view.solidAngle / 2, 1.0f),
                    .keys = {.fault = isWhole ? search.shapeOfInstance(instance) : ""}};
    finding.bounds.add(boundsOf(view.points));
    const std::string size = fmt::format("{:.{}f} m²", view.area, view.area < 1 ? 2 : view.area < 10 ? 1 : 0);
    const std::string name = nameOfPiece(search.level, finding.nodes[0], position);
    if (2 * view.turnedArea > view.area) {
        finding.keys.sharedCause =
            "{} solids have faces that are wound inside out, as a faulty export leaves them. Recalculate the normals "
            "of all.";
        finding.message = fmt::format(
            "There are faces wound inside out in the solid {}, and someone in '{}' sees {} of them. Lighttight "
            "turns "
            "them, but an engine shows a hole there. Recalculate its normals outward.",
            name, finding.area, size);
    } else {
        finding.keys.sharedCause = "{} single-sided surfaces show their backs.";
        finding.message = fmt::format(
            "Someone in '{}' sees {} of the back of {}, where an engine shows a hole. If it faces the wrong way, "
            "flip "
            "its normals; if it is seen from both sides, make its material double-sided or close it with a face.",
            finding.area, size, name);
    }
    return finding;
}

}  // namespace

std::vector<Finding> findFlippedFaces(const LeakSearch& search) {
    struct Suspect {
        InstanceId instance;
        std::vector<BackHit> backs;
        bool isWhole;
    };
    const std::vector<Surface>& surfaces = search.level.geometry->surfaces;
    const TriangleSet fronts{
        parallelCollect<Triangle>(surfaces.size(), 8192, [&](size_t s, std::vector<Triangle>& list) {
            if (surfaces[s].stopsLight())
                list.push_back(surfaces[s].isTurned ? surfaces[s].triangle.flipped() : surfaces[s].triangle);
        })};
    std::vector<Suspect> suspects;
    for (auto& [instance, backs] : backsByInstance(search, fronts)) {
        const std::string node = search.nodeOfInstance(instance);
        if (std::ranges::any_of(search.earlier, [&](const Finding& f) {
                return f.kind == FindingKind::Intrusion && f.nodes[0] == node;
            }))
            continue;
        Box extent;
        for (auto [s, last] = search.level.geometry->surfacesOf(instance); s < last; ++s)
            extent.add(search.level.geometry->surfaces[s].triangle.bounds());
        if (maxOf(extent.size()) < kMaxPieceSize)
            suspects.push_back({instance, std::move(backs), true});
        else
            for (const auto& group : groupPoints(pointsOf(backs), 2))
                suspects.push_back({instance, pick(backs, group), false});
    }
    std::vector<std::optional<Finding>> findings(suspects.size());
    parallelFor(suspects.size(), [&](size_t i) {
        findings[i] = describe(search, fronts, suspects[i].instance, std::move(suspects[i].backs), suspects[i].isWhole);
    });
    return presentOf(std::move(findings));
}

}  // namespace lt
