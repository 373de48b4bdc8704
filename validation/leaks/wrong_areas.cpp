#include <fmt/core.h>

#include <map>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

constexpr float kPatchSize = 0.25f;
constexpr float kMinWrongArea = 0.02f;  ///< square metres; less is the reveal of a crack

/// A piece of one side of a surface.
struct Patch {
    vec3 point;
    vec3 normal;
    float area;
    SurfaceId surface;
    AreaId room = AreaId::Exterior;  ///< whose air it faces
    AreaId litFrom = AreaId::Exterior;
    vec3 seenFrom{0};
    float stops = 0;
    bool isForced = false;  ///< its node has a visArea
};

/// A surface and one of its sides, with the box round the part of it that is in doubt.
using Suspects = std::map<std::pair<SurfaceId, int>, Box>;

void suspect(const LeakSearch& search, const std::vector<Air::RayHit>& rays, Suspects& suspects) {
    constexpr float kMaxDistance = 4;  // a surface of the room has nearer air; a far one is seen through a hole
    for (const Air::RayHit& ray : rays) {
        const SurfaceId surface = search.level.facetSurfaces[ray.hit.facet];
        const int side = dot(search.level.surfaces[surface].triangle.doubleAreaNormal(), ray.hit.normal) < 0;
        if (distance(ray.from, ray.hit.point) < kMaxDistance) suspects[{surface, side}].add(ray.hit.point);
    }
}

/// Cuts the suspects into patches, keeps those that `isFaulty` confirms, and groups them by node and nearness.
std::vector<std::vector<Patch>> confirm(const LeakSearch& search, const Suspects& suspects,
                                        const std::function<bool(Patch&, int side)>& isFaulty) {
    const std::vector<std::pair<std::pair<SurfaceId, int>, Box>> list{suspects.begin(), suspects.end()};
    std::vector<std::vector<Patch>> bySuspect(list.size());
    parallelFor(list.size(), [&](size_t i) {
        const SurfaceId surface = list[i].first.first;
        const int side = list[i].first.second;
        const Triangle whole = search.level.surfaces[surface].side(side);
        const Box doubt = list[i].second.grown(1);
        const float size =
            std::max(1.5f * kPatchSize, std::min(whole.edgeLength(whole.longestEdge()), maxOf(doubt.size())) / 24);
        for (std::vector<Triangle> open{whole}; !open.empty();) {
            const Triangle piece = open.back();
            open.pop_back();
            if (!piece.bounds().overlaps(doubt)) continue;
            if (piece.edgeLength(piece.longestEdge()) > size) {
                std::ranges::copy(piece.halves(), std::back_inserter(open));
            } else if (Patch patch{piece.centre(), whole.normal(), piece.area(), surface}; isFaulty(patch, side)) {
                bySuspect[i].push_back(patch);
            }
        }
    });
    const std::vector<Patch> patches = joined(std::move(bySuspect));
    const auto instanceOf = [&](uint i) { return search.level.surfaces[patches[i].surface].instance; };
    std::vector<std::vector<Patch>> groups;
    for (const auto& group : groupPoints(pointsOf(patches), 1.2f, [&](uint a, uint b) {
             const bool byVolume = !search.level.forcedAreas[instanceOf(a)] && !search.level.forcedAreas[instanceOf(b)];
             return instanceOf(a) == instanceOf(b) ||
                    (byVolume && patches[a].stops > 0 && patches[a].room == patches[b].room);
         }))
        groups.push_back(pick(patches, group));
    return groups;
}

/// Finds whose air most rays from the patch lead to, unless that is `litFrom`'s or the patch also faces that area's.
bool findRoom(const LeakSearch& search, Patch& patch, AreaId litFrom) {
    constexpr int kMinVotes = 6;  // with fewer it faces no air to speak of
    constexpr int kRays = 24;
    Random random{seedAt(patch.point)};
    const vec3 from = patch.point + patch.normal * kLift;
    if (!search.tracer.isAir(from)) return false;
    std::map<AreaId, std::pair<int, vec3>> votes;
    int throughPortals = 0;
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = i == 0 ? patch.normal : randomDirection(patch.normal, random);
        if (const auto arrived = search.air.arrival(from, direction))
            ++votes.try_emplace(arrived->area, 0, arrived->point).first->second.first;
        else
            throughPortals += int(search.air.firstPortal(from, direction, kPatchSize * 4).has_value());
    }
    const int forLitFrom = votes[litFrom].first + (patch.isForced ? 0 : throughPortals);
    const auto most = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second.first; });
    if (most->second.first < kMinVotes || most->second.first <= 2 * forLitFrom) return false;
    patch.room = most->first;
    patch.seenFrom = most->second.second;
    return true;
}

/// With all but its message and severity. Gives the area of the patches too.
std::pair<Finding, float> findingAt(const LeakSearch& search, const std::vector<Patch>& patches, const Patch& central) {
    float area = 0;
    std::vector<std::string> nodes;
    for (const Patch& patch : patches) {
        area += patch.area;
        nodes.push_back(search.nodeOfSurface(patch.surface));
    }
    return {{.kind = FindingKind::WrongArea,
             .area = search.map.name(central.room),
             .position = central.point,
             .bounds = boundsOf(pointsOf(patches)),
             .stops = central.stops,
             .nodes = commonestNames(nodes),
             .trail = {central.seenFrom, central.point}},
            area};
}

}  // namespace

std::vector<Finding> findWrongAreas(const LeakSearch& search) {
    report(search.progress, "checking sides", 0);
    const Level& level = search.level;
    Suspects suspects;
    for (size_t area = 1; area < search.map.names().size(); ++area)
        suspect(search, search.air.room(AreaId(area)).foreigners, suspects);
    for (uint s = 0; s < level.surfaces.size(); ++s)
        for (int side = 0; level.forcedAreas[level.surfaces[s].instance] && side < level.surfaces[s].sideCount();
             ++side)
            suspects[{SurfaceId(s), side}] = level.surfaces[s].triangle.bounds();

    const CellSampler cells = search.bake->sampler();
    const auto isWronglyLit = [&](Patch& patch, int side) {
        const Surface& surface = level.surfaces[patch.surface];
        const std::optional<Place> seen = level.placeAt(surface.sides[side], patch.point);
        if (!seen) return false;
        const Place place = *seen;
        const bool forced = level.forcedAreas[surface.instance].has_value();
        const bool nearCause =
            search.isExplained(patch.point, kNearCause,
                               {FindingKind::BadVolume, FindingKind::Intrusion, FindingKind::BadPortal,
                                FindingKind::MissingPortal, FindingKind::Crack});
        patch.isForced = forced;
        if ((!forced && nearCause) || !findRoom(search, patch, place.area)) return false;
        if (!forced && (place.area != AreaId::Exterior ||
                        search.air.firstPortal(patch.point + patch.normal * kLift, patch.normal, 0)))
            return false;
        const vec3 readAt = forced ? patch.point : patch.seenFrom;  // the room has no cells beyond its volume
        const float now = cells.ambient(place, patch.point, patch.normal);
        const float right = cells.ambient({patch.room}, readAt, patch.normal);
        patch.litFrom = place.area;
        patch.stops = std::max(search.stopsBetween(now, right), 1e-3f);
        return true;
    };
    std::vector<Finding> findings;
    for (std::vector<Patch>& patches : confirm(search, suspects, isWronglyLit)) {
        const float limit = search.settings.validate.wrongAreaStops;
        const auto isSlight = [&](const Patch& patch) { return patch.stops <= limit; };
        if (!std::ranges::all_of(patches, isSlight)) std::erase_if(patches, isSlight);
        const Patch& central = patches[mostCentral(pointsOf(patches))];
        auto [finding, area] = findingAt(search, patches, central);
        const bool forced = central.isForced;
        if (!forced && (area < kMinWrongArea || central.stops < limit / 2)) continue;  // nobody would notice
        finding.isError = central.stops > limit;
        finding.blamesInference = !forced && search.areInferred({central.room});
        finding.onScreen = onScreenForArea(area) * onScreenForStops(central.stops);
        finding.message =
            fmt::format("'{}' faces the air of '{}' but is lit from '{}', which puts it {:.1f} stops off. {}",
                        search.nodeOfSurface(central.surface), finding.area, search.map.name(central.litFrom),
                        central.stops, forced ? "Remove or correct its visArea." : "Draw the room's volume up to it.");
        if (!forced) finding.between = {central.room, central.litFrom};
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace lt
