#include <fmt/core.h>

#include "geometry/groups.h"
#include "scene/pieces.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

std::vector<Finding> findOpenMeshes(const LeakSearch& search) {
    std::vector<Finding> findings;
    for (const AreaTag& tag : search.level.scene->areas) {
        if (!partsOf(tag.volume).hasHoles) continue;
        // The rim is the edges that only one triangle has.
        std::vector<vec3> middles;
        for (const Triangle& t : tag.volume.triangles)
            for (int i = 0; i < 3; ++i) middles.push_back((t[i] + t[(i + 1) % 3]) / 2.0f);
        Box rim;
        for (const auto& group : groupPoints(middles, 1e-4f))
            if (group.size() % 2 == 1) rim.add(middles[group[0]]);
        const Box whole = boundsOf(tag.volume.triangles);
        if (rim.empty()) rim = whole;
        const std::string& area = search.map.name(search.map.placeAt(whole.centre()).area);
        findings.push_back({.kind = FindingKind::BadVolume,
                            .isError = true,
                            .area = area,
                            .subject = "open " + tag.volume.node,
                            .position = rim.centre(),
                            .bounds = rim,
                            .nodes = {tag.volume.node},
                            .trail = {whole.centre(), rim.centre()},
                            .message = fmt::format("The mesh of the volume '{}' is open, so it has no inside, "
                                                   "and the box round it stands in. Close its holes.",
                                                   tag.volume.node)});
    }
    return findings;
}

struct Taken {
    vec3 point;
    AreaId owner;
    std::vector<vec3> trail;
};

Finding describeTaken(const LeakSearch& search, AreaId area, const std::vector<Taken>& taken) {
    const std::vector<vec3> points = pointsOf(taken);
    const Taken& central = taken[mostCentral(points)];
    const Air::Room& room = search.air.room(area);
    const vec3 home = std::ranges::min(room.points, {}, [&](vec3 point) { return distance(point, central.point); });
    const Hit wall =
        search.tracer.trace(central.point, normalize(home - central.point), 0, distance(home, central.point));
    const float theirs = central.owner == AreaId::Exterior ? 0.5f : search.air.room(central.owner).ambient;

    Finding finding{.kind = FindingKind::BadVolume,
                    .isError = true,
                    .area = search.map.name(area),
                    .position = central.point,
                    .bounds = boundsOf(points),
                    .stops = search.stopsBetween(theirs, room.ambient),
                    .trail = central.trail};
    for (const AreaTag& tag : search.level.scene->areas)
        if (finding.area.starts_with(withoutCopySuffix(tag.volume.name)) &&
            boundsOf(tag.volume.triangles).contains(central.point))
            finding.nodes.push_back(tag.volume.node);
    finding.onScreen = onScreenForStops(finding.stops) / 4;  // it shows along one wall
    finding.between = {area, central.owner};
    finding.blamesInference = search.areInferred({area});
    float depth = kGrowth;
    std::string past;
    if (wall.kind != Hit::Kind::Sky) {
        depth += std::abs(dot(wall.point - central.point, wall.normal));
        finding.position = (central.point + wall.point) / 2.0f;
        finding.bounds.add(wall.point);
        const float back = std::min(2.0f, 0.8f * search.tracer.trace(central.point, wall.normal).distance);
        finding.trail = {central.point + wall.normal * back, central.point, wall.point};
        past = fmt::format(" past '{}'", finding.nodes.emplace_back(search.nodeHit(wall)));
    }
    finding.message = fmt::format(
        "The volume of '{}' reaches at least {}{} into the air of '{}', which is {:.1f} stops apart from it, so the "
        "two share cells there. "
        "Pull the volume back to within its walls.",
        finding.area, formatLength(depth), past, search.map.name(central.owner), finding.stops);
    return finding;
}

}  // namespace

std::vector<Finding> findBadVolumes(const LeakSearch& search) {
    std::vector<Finding> findings = findOpenMeshes(search);
    for (size_t index = 1; index < search.map.names().size(); ++index) {
        const auto area = AreaId(index);
        const Air::Room& room = search.air.room(area);
        std::vector<Taken> taken;
        for (const Air::Stray& stray : room.strays) {
            for (const vec3 point : stray.points) {
                if (!search.air.isRoomy(point)) continue;  // hidden space is anyone's
                Random random{seedAt(point)};
                for (int i = 0; i < 8; ++i) {
                    const auto arrived = search.air.arrival(point, randomDirection(random), area);
                    if (!arrived || search.air.ownAirNear(area, point) || search.air.isBehindShell(arrived->point))
                        continue;
                    taken.push_back({point, arrived->area, {point, arrived->point}});
                    break;
                }
            }
        }
        // One volume that is too large is one fault, on however many sides it sticks out.
        if (taken.empty() || room.points.empty()) continue;
        const auto groups = groupPoints(pointsOf(taken), 4 * room.spacing);
        findings.push_back(describeTaken(search, area, pick(taken, groups[0])));
        for (const Taken& one : taken) findings.back().bounds.add(one.point);
    }
    return findings;
}

}  // namespace lt
