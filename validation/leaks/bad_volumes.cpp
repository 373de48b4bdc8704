#include <fmt/core.h>

#include <map>

#include "base/parallel.h"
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
                            .position = rim.centre(),
                            .bounds = rim,
                            .nodes = {tag.volume.node},
                            .trail = {whole.centre(), rim.centre()},
                            .message = fmt::format("The mesh of the volume '{}' is open, so it has no inside, "
                                                   "and the box round it stands in. Close its holes.",
                                                   tag.volume.node),
                            .keys = {.subject = "open " + tag.volume.node}});
    }
    return findings;
}

/// Inside the volume and along its faces, where a thin slice of stray air would lie.
std::vector<vec3> spreadThrough(const Polyhedron& shape, float spacing) {
    // Just past the depth to which a volume may take air that is not its own.
    constexpr float kSampleDepth = kGrowth + 0.012f;
    std::vector<vec3> points;
    const Box& box = shape.bounds();
    const ivec3 count = max(ivec3{box.size() / spacing + 0.3f}, 1);
    for (int i = 0; i < count.x * count.y * count.z; ++i) {
        const ivec3 cell{i % count.x, i / count.x % count.y, i / count.x / count.y};
        Random random{uint(i)};
        points.push_back(box.min + box.size() *
                                       (vec3{cell} + 0.25f + 0.5f * vec3{random.unit(), random.unit(), random.unit()}) /
                                       vec3{count});
    }
    for (const Triangle& face : shape.triangles())
        subdivide(face, 2 * spacing,
                  [&](const Triangle& piece) { points.push_back(piece.centre() - face.normal() * kSampleDepth); });
    std::erase_if(points, [&](vec3 point) { return !(shape.nearestFace(point).height < -kGrowth - 0.005f); });
    return points;
}

struct Taken {
    vec3 point;
    AreaId owner;
};

/// Adds the points well inside a drawn part at which the air is another area's, with a wall between.
void addTaken(const LeakSearch& search, const AreaPart& part, std::vector<Taken>& taken) {
    constexpr float kNearby = 3;
    const Survey::Room& room = search.survey.room(part.area);
    for (const vec3 point : spreadThrough(part.shape, room.spacing)) {
        const AreaId owner = search.survey.openAirAt(point).value_or(part.area);
        if (owner == part.area || search.survey.firstPortal(point, {0, 1, 0}, 0)) continue;
        const auto isInnerVolume = [&](uint i) {
            const AreaPart& other = search.map.parts()[i];
            return other.area != part.area && search.map.encloses(part, other) &&
                   other.shape.nearestFace(point).height < kGrowth;
        };
        const auto isInSight = [&](vec3 own) {
            return distance(own, point) < kNearby && search.survey.isClear(own, point);
        };
        if (!search.map.partTree().any({point, point}, isInnerVolume) && search.tracer.isAir(point) &&
            !search.survey.isBehindShell(point) && std::ranges::none_of(room.points, isInSight))
            taken.push_back({point, owner});
    }
}

Finding describeTaken(const LeakSearch& search, AreaId area, const std::vector<Taken>& taken) {
    const std::vector<vec3> points = pointsOf(taken);
    const Taken& central = taken[mostCentral(points)];
    const Survey::Room& room = search.survey.room(area);
    const vec3 home = std::ranges::min(room.points, {}, [&](vec3 point) { return distance(point, central.point); });
    const Hit wall =
        search.tracer.trace(central.point, normalize(home - central.point), 0, distance(home, central.point));
    const float theirs = central.owner == AreaId::Exterior ? 0.5f : search.survey.room(central.owner).ambient;

    Finding finding{.kind = FindingKind::BadVolume,
                    .isError = true,
                    .area = search.map.name(area),
                    .position = central.point,
                    .bounds = boundsOf(points),
                    .stops = search.stopsBetween(theirs, room.ambient),
                    .trail = {home, central.point}};
    for (const AreaTag& tag : search.level.scene->areas)
        if (finding.area.starts_with(withoutCopySuffix(tag.volume.name)) &&
            boundsOf(tag.volume.triangles).contains(central.point))
            finding.nodes.push_back(tag.volume.node);
    finding.onScreen = onScreenForStops(finding.stops) / 4;  // it shows along one wall
    finding.between = {area, central.owner};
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
    std::vector<std::vector<Taken>> byPart(search.map.parts().size());
    parallelFor(byPart.size(), search.progress, "checking volumes", [&](size_t i) {
        if (!search.map.parts()[i].isHandle) addTaken(search, search.map.parts()[i], byPart[i]);
    });
    std::map<AreaId, std::vector<Taken>> byArea;
    for (size_t i = 0; i < byPart.size(); ++i)
        std::ranges::copy(byPart[i], std::back_inserter(byArea[search.map.parts()[i].area]));
    for (const auto& [area, taken] : byArea) {
        const Survey::Room& room = search.survey.room(area);
        // One volume that is too large is one fault, on however many sides it sticks out.
        if (taken.empty() || room.points.empty()) continue;
        const auto groups = groupPoints(pointsOf(taken), 4 * room.spacing);
        findings.push_back(describeTaken(search, area, pick(taken, groups[0])));
        for (const Taken& one : taken) findings.back().bounds.add(one.point);
    }
    return findings;
}

}  // namespace lt
