#include <fmt/core.h>

#include <map>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

constexpr float kPatchSize = 0.25f;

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
};

/// Finds whose air most rays from the patch lead to, unless that is `litFrom`'s or the patch also faces that area's.
bool findRoom(const LeakSearch& search, Patch& patch, AreaId litFrom) {
    constexpr int kMinVotes = 6;  // with fewer it faces no air to speak of
    constexpr int kRays = 24;
    Random random{seedAt(patch.point)};
    const vec3 from = patch.point + patch.normal * kLift;
    if (!search.tracer.isAir(from)) return false;
    std::map<AreaId, std::pair<int, vec3>> votes;
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = i == 0 ? patch.normal : randomDirection(patch.normal, random);
        if (const auto arrived = search.survey.arrival(from, direction))
            ++votes.try_emplace(arrived->area, 0, arrived->point).first->second.first;
    }
    const int forLitFrom = votes[litFrom].first;
    const auto most = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second.first; });
    if (most->second.first < kMinVotes || most->second.first <= 2 * forLitFrom) return false;
    patch.room = most->first;
    patch.seenFrom = most->second.second;
    return true;
}

/// Adds the pieces of a forced surface that face another area.
void addWronglyLit(const LeakSearch& search, SurfaceId index, std::vector<Patch>& patches) {
    constexpr float kMaxPatchesAnEdge = 24;
    const Surface& surface = search.level.geometry->surfaces[index];
    const std::optional<AreaId> forced = search.level.forcedAreas[surface.instance];
    if (!forced) return;
    const CellSampler cells = search.bake.sampler();
    for (int side = 0; side < surface.sideCount(); ++side) {
        const Triangle whole = surface.side(side);
        const float size = std::max(1.5f * kPatchSize, whole.edgeLength(whole.longestEdge()) / kMaxPatchesAnEdge);
        subdivide(whole, size, [&](const Triangle& piece) {
            Patch patch{piece.centre(), whole.normal(), piece.area(), index};
            if (!findRoom(search, patch, *forced)) return;
            patch.litFrom = *forced;
            patch.stops = std::max(search.stopsBetween(cells.ambient({*forced}, patch.point, patch.normal),
                                                       cells.ambient({patch.room}, patch.point, patch.normal)),
                                   1e-3f);
            patches.push_back(patch);
        });
    }
}

Finding describe(const LeakSearch& search, std::vector<Patch> patches) {
    const float limit = search.settings.validate.wrongAreaStops;
    const auto isSlight = [&](const Patch& patch) { return patch.stops <= limit; };
    if (!std::ranges::all_of(patches, isSlight)) std::erase_if(patches, isSlight);
    const Patch& central = patches[mostCentral(pointsOf(patches))];
    float area = 0;
    for (const Patch& patch : patches) area += patch.area;
    const std::string node = search.nodeOfSurface(central.surface);
    const std::string& room = search.map.name(central.room);
    return {.kind = FindingKind::WrongArea,
            .isError = central.stops > limit,
            .area = room,
            .position = central.point,
            .bounds = boundsOf(pointsOf(patches)),
            .stops = central.stops,
            .nodes = {node},
            .trail = {central.seenFrom, central.point},
            .message = fmt::format("'{}' faces the air of '{}' but is lit from '{}', which puts it {:.1f} stops off. "
                                   "Remove or correct its visArea.",
                                   node, room, search.map.name(central.litFrom), central.stops),
            .onScreen = onScreenForArea(area) * onScreenForStops(central.stops)};
}

}  // namespace

std::vector<Finding> findWrongAreas(const LeakSearch& search) {
    constexpr float kOneFault = 1.2f;
    report(search.progress, "checking sides", 0);
    const std::vector<Surface>& surfaces = search.level.geometry->surfaces;
    const auto patches = parallelCollect<Patch>(
        surfaces.size(), 16, [&](size_t s, std::vector<Patch>& list) { addWronglyLit(search, SurfaceId(s), list); });
    const auto areOneNodes = [&](uint a, uint b) {
        return surfaces[patches[a].surface].instance == surfaces[patches[b].surface].instance;
    };
    std::vector<Finding> findings;
    for (const auto& group : groupPoints(pointsOf(patches), kOneFault, areOneNodes))
        findings.push_back(describe(search, pick(patches, group)));
    return findings;
}

}  // namespace lt
