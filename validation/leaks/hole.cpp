// Turns the map's meetings into holes. Meetings are sorted by what they would be alone, and only like ones are grouped.
#include "validation/leaks/hole.h"

#include <numeric>

#include "air/rooms/openings.h"
#include "base/parallel.h"
#include "geometry/groups.h"

namespace lt {
namespace {

/// Meetings this near to each other are one hole.
constexpr float kOneHole = 0.3f;
constexpr float kAboutAsWide = 0.9f;

/// The most harmful first.
enum class Grade : uint8_t { BesidePortal, Opening, Glass, Direct, Indirect };

/// The portal whose opening the meeting is the rest of: it can be slid into line with that.
std::optional<PortalId> portalBeside(const LeakSearch& search, const Meeting& meeting) {
    std::optional<PortalId> found = meeting.isOpening() ? meeting.portal : std::nullopt;
    search.map.portalTree().forEach(meeting.bounds.grown(kMaxPortalGrowth), [&](uint index) {
        constexpr int kSteps = 8;
        constexpr float kHalfLine = 0.02f;
        const Portal& portal = search.map.portals()[index];
        if (portal.isInferred) return;  // it covers all of its opening, and what runs on from that is a crack
        const vec3 point =
            std::ranges::min(meeting.samples, {}, [&](const Meeting::Sample& sample) {
                return length(max(abs(vec2{portal.toLocal(sample.point)}) - vec2{portal.halfSize}, 0.0f));
            }).point;
        const vec3 local = portal.toLocal(point);
        const vec3 aside = portal.axes * vec3{vec2{clamp(local, -portal.halfSize, portal.halfSize) - local}, 0};
        if (found || Owner(std::min(portal.back, portal.front)) != meeting.between[0] ||
            Owner(std::max(portal.back, portal.front)) != meeting.between[1] || length(aside) > kMinOpeningWidth ||
            std::abs(local.z) > portal.halfSize.z + kMaxPortalGrowth)
            return;
        const RayCaster& walls = search.survey.map.walls.caster();
        const vec3 through = portal.axes[2];
        bool isFree = length(aside) < kLift || !walls.isBlocked(point, normalize(aside), length(aside));
        for (int i = 1; i < kSteps && isFree && !meeting.isGlass; ++i)
            isFree =
                !walls.isBlocked(point + aside * (float(i) / kSteps) - through * kHalfLine, through, 2 * kHalfLine);
        if (isFree) found = PortalId(index);
    });
    return found;
}

/// Whether a straight line from a point of the meeting's way passes its outer mouth, and gets to the sky or a front.
bool seesOut(const LeakSearch& search, const Meeting& meeting, vec3 from) {
    constexpr int kRays = 64;
    const vec3 outer = meeting.way[1];
    const vec3 ahead = normalize((distance(outer, from) > kLift ? outer : meeting.way[0]) - from);
    Random random{1};
    for (int i = 0; i < kRays; ++i) {
        const vec3 out = i == 0 ? -meeting.direction : i == 1 ? ahead : randomDirection(ahead, random);
        const Hit end = search.tracer.trace(from, out);
        if (end.kind == Hit::Kind::Sky || (end.kind == Hit::Kind::Front && end.place.area == AreaId::Exterior &&
                                           end.distance > std::abs(dot(outer - from, out)) + kNearCause))
            return true;
    }
    return false;
}

/// Whether a straight line through the throat has the sky at one end, and the room's open air at the other.
bool isStraightThrough(const LeakSearch& search, const Meeting& meeting) {
    const auto isClear = [&](vec3 inward) {
        const Hit inner = search.tracer.trace(meeting.throat, inward);
        return !search.tracer.isBlocked(meeting.throat, -inward) && inner.kind == Hit::Kind::Front &&
               search.survey.openAirAt(mix(meeting.throat, inner.point, 0.7f)) == AreaId(meeting.between[1]);
    };
    const vec3 fromOuterMouth = meeting.throat - meeting.way[1];
    return isClear(meeting.direction) || (length(fromOuterMouth) > kLift && isClear(normalize(fromOuterMouth)));
}

/// A gap may turn corners within its wall, as behind a cornice. One that runs on further, or that ends behind a shell,
/// has entered hidden space, unless one can see through it.
bool isDirect(const LeakSearch& search, const Meeting& meeting) {
    constexpr float kMaxBentDepth = 1.2f;
    if (meeting.isThroughHidden) return false;
    if (meeting.isOpening()) return true;
    const vec3 inner = meeting.way[meeting.way.size() - 2];
    const bool isShort = distance(meeting.way[1], inner) < kMaxBentDepth;
    if (meeting.between[0] != Owner(AreaId::Exterior)) return isShort;
    return isShort ? !search.survey.isBehindShell(meeting.way[0]) || seesOut(search, meeting, meeting.throat)
                   : seesOut(search, meeting, inner) || isStraightThrough(search, meeting);
}

Grade gradeOf(const LeakSearch& search, Meeting& meeting) {
    meeting.portal = portalBeside(search, meeting);
    if (meeting.portal) return Grade::BesidePortal;
    if (meeting.isGlass && !meeting.isThroughHidden) return Grade::Glass;
    if (!isDirect(search, meeting)) return Grade::Indirect;
    return meeting.isOpening() ? Grade::Opening : Grade::Direct;
}

void findRim(const LeakSearch& search, Hole& hole) {
    constexpr size_t kMaxPlaces = 12;
    const Walls& walls = search.survey.map.walls;
    std::vector<vec3> throats;  // not those at a crack's ends, where it is narrower
    for (const Meeting& meeting : hole.meetings)
        if (hole.width >= kMinOpeningWidth || meeting.width >= kAboutAsWide * hole.width)
            throats.push_back(meeting.throat);
    for (size_t i = 0; i < throats.size(); i += throats.size() / kMaxPlaces + 1) {
        const vec3 throat = throats[i];
        const std::optional<vec3> wall = walls.nearest(throat, kMaxClearance);
        if (!wall || distance(*wall, throat) < 1e-5f) continue;
        // The nearest point may be a sheet's edge, which a ray hits only from a little before it.
        for (const float sign : {1.0f, -1.0f}) {
            const vec3 aside = (*wall - throat) * sign;
            const vec3 from = throat - hole.axes[2] * (length(aside) / 2);
            for (const vec3 to : {from + aside, throat + 1.3f * aside}) {
                const Hit hit = search.tracer.trace(from, normalize(to - from), 0, 4 * length(aside) + hole.width);
                if (hit.kind == Hit::Kind::Sky) continue;
                hole.rim.push_back(search.surfaceHit(hit).instance);
                break;
            }
        }
    }
}

Hole measure(const LeakSearch& search, std::vector<Meeting> meetings, Grade grade) {
    Hole hole{.meetings = std::move(meetings), .isIndirect = grade == Grade::Indirect};
    measureLight(search, hole);
    const bool leadsOut = Owner(hole.room) == hole.meetings[0].between[0];

    // Of the meetings that are about as wide as any, the one nearest to the middle stands for it.
    std::vector<uint> all(hole.meetings.size());
    std::iota(all.begin(), all.end(), 0);
    for (const Meeting& meeting : hole.meetings) {
        hole.bounds.add(meeting.bounds);
        hole.width = std::max(hole.width, meeting.width);
        if (meeting.portal) hole.portal = meeting.portal;
    }
    const Meeting& usual = hole.meetings[std::ranges::min(all, {}, [&](uint i) {
        const Meeting& meeting = hole.meetings[i];
        return std::pair{meeting.width < kAboutAsWide * hole.width, distance(meeting.throat, hole.bounds.centre())};
    })];
    const bool isWide = grade <= Grade::Glass;
    hole.axes = axesThrough(search.survey.map.air, hole.meetings, all);
    if (!isWide) hole.axes = frameAround(usual.direction);
    if (!leadsOut) hole.axes = {-hole.axes[0], hole.axes[1], -hole.axes[2]};

    std::vector<vec3> points;
    Box extent;
    for (const Meeting& meeting : hole.meetings) {
        for (const Meeting::Sample& sample : meeting.samples) {
            points.push_back(sample.point);
            if (isWide) extent.add(sample.point * hole.axes);
            hole.area += sample.area * (isWide ? std::abs(dot(meeting.normal, hole.axes[2])) : 1);
        }
        // Two owners may meet in a groove beside a crack, which is longer than the crack.
        const AirCells& air = search.survey.map.air;
        if (!meeting.portal)
            for (const vec3 corner : air.polygonOf(air.links[isWide ? meeting.link : meeting.throatLink]))
                extent.add(corner * hole.axes);
    }
    const vec2 size{extent.size()};
    if (grade == Grade::Glass || grade == Grade::BesidePortal) hole.width = std::min({hole.width, size.x, size.y});
    hole.length = std::max(isWide ? std::max(size.x, size.y) : length(size), hole.width);
    hole.position = isWide ? points[mostCentral(points)] : usual.throat;
    hole.bounds.add(hole.position);
    hole.trail = usual.way;
    if (!leadsOut) std::ranges::reverse(hole.trail);
    hole.trail.erase(std::ranges::unique(hole.trail).begin(), hole.trail.end());
    findRim(search, hole);
    return hole;
}

}  // namespace

std::vector<Hole> measureHoles(const LeakSearch& search) {
    report(search.progress, "finding holes", 0);
    std::vector<Meeting> meetings =
        findMeetings(search.survey.map, search.survey.owners, search.map, *search.level.geometry);
    std::erase_if(meetings, [&](const Meeting& meeting) {
        return search.isExplained(meeting.throat, kOneHole, {FindingKind::BadVolume, FindingKind::Intrusion});
    });
    std::vector<Grade> grades(meetings.size());
    parallelFor(grades.size(), [&](size_t i) { grades[i] = gradeOf(search, meetings[i]); });

    // A group is only the fringe of a hole if most of it lies by a more harmful one between the same areas.
    std::vector<Box> boxes;
    boxes.reserve(meetings.size());
    for (const Meeting& meeting : meetings) boxes.push_back(meeting.bounds);
    const BoxTree tree{boxes};
    std::vector<std::pair<Grade, std::vector<uint>>> groups;
    for (const Grade grade : {Grade::Opening, Grade::Glass, Grade::Direct, Grade::Indirect}) {
        std::vector<uint> chosen;
        for (uint i = 0; i < meetings.size(); ++i)
            if (std::max(grades[i], Grade::Opening) == grade) chosen.push_back(i);
        for (std::vector<uint>& group : groupMeetings(meetings, chosen, kOneHole)) {
            const auto isFringe = [&](uint i) {
                return tree.any(meetings[i].bounds.grown(kGrowth), [&](uint j) {
                    return (grades[j] != Grade::BesidePortal || meetings[j].isOpening()) && grades[j] < grade &&
                           meetings[j].between == meetings[i].between;
                });
            };
            if (grade != Grade::Opening && 2 * std::ranges::count_if(group, isFringe) > std::ssize(group)) continue;
            groups.emplace_back(std::ranges::min(pick(grades, group)), std::move(group));
        }
    }
    std::vector<Hole> holes(groups.size());
    parallelFor(holes.size(), search.progress, "measuring holes",
                [&](size_t i) { holes[i] = measure(search, pick(meetings, groups[i].second), groups[i].first); });
    // What leads through hidden space counts only by its light.
    std::erase_if(holes, [&](const Hole& hole) {
        return (hole.isIndirect && stopsOf(search, hole) < kMinNotedStops) ||
               (hole.meetings[0].isGlass && hole.area < kMinGlassArea);
    });
    return holes;
}

}  // namespace lt
