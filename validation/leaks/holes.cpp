#include <fmt/format.h>

#include "base/assert.h"
#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/zoning/portals.h"
#include "scene/pieces.h"
#include "scene/pose.h"
#include "validation/advice.h"
#include "validation/leaks/hole.h"

namespace lt {
namespace {

constexpr float kMaxUncovered = 0.05f;  ///< of an opening
constexpr float kMinUncovered = 0.02f;  ///< less is its corners, or a groove in its sill
constexpr float kOneFault = 0.5f;       ///< holes this close together are one
constexpr float kMaxBeam = 2;           ///< the widest thing that may hide a stretch of one joint

bool opensOutside(const LeakSearch& search, const Hole& hole) {
    return hole.beyond == AreaId::Exterior && !hole.isIndirect &&
           hole.width >= search.settings.validate.minGap * kMeasuringSlack;
}

FindingKind kindOf(const Hole& hole) {
    return hole.isIndirect                  ? FindingKind::Crack
           : hole.portal                    ? FindingKind::BadPortal
           : hole.width >= kMinOpeningWidth ? FindingKind::MissingPortal
                                            : FindingKind::Crack;
}

bool isError(const LeakSearch& search, const Hole& crack) {
    return crack.addedLight >= search.noticeableOver(search.lightIn(crack.room)) || opensOutside(search, crack);
}

/// Whether two cracks are stretches of one joint between two pieces, as on either side of a beam that crosses it.
bool areOneJoint(const Hole& a, const Hole& b) {
    constexpr float kParallel = 0.95f;
    const auto endsOf = [](const Hole& hole) {
        const auto furthestFrom = [&](vec3 from) {
            vec3 end = from;
            for (const Meeting& meeting : hole.meetings)
                for (const Meeting::Sample& sample : meeting.samples)
                    if (distance(sample.point, from) > distance(end, from)) end = sample.point;
            return end;
        };
        const vec3 first = furthestFrom(hole.position);
        return Segment{first, furthestFrom(first)};
    };
    const Segment first = endsOf(a);
    const Segment second = endsOf(b);
    const vec3 along = (first.to - first.from) / std::max(first.length(), 1e-6f);
    return std::abs(dot(along, second.to - second.from)) > kParallel * second.length() &&
           length(cross(along, second.at(0.5f) - first.at(0.5f))) < kGrowth + a.width + b.width;
}

/// A slit keeps its width, more or less, so closing one of two such cracks would leave the other.
bool areUnlikeCracks(const Hole& a, const Hole& b) {
    constexpr float kMaxWidening = 3;
    return kindOf(a) == FindingKind::Crack && !a.isIndirect && !b.isIndirect && !a.portal &&
           std::max(a.width, b.width) > kMaxWidening * std::min(a.width, b.width) &&
           !a.bounds.grown(std::max(a.width, b.width)).overlaps(b.bounds);
}

/// The parts round one portal, or one slit that runs past several rooms or beams.
bool areOneFault(const Hole& a, const Hole& b) {
    if (a.portal && a.portal == b.portal) return true;
    if (kindOf(a) != FindingKind::Crack || kindOf(b) != FindingKind::Crack) return false;
    // A long crack may close up for a short way.
    const bool isAlike =
        a.room == b.room && a.beyond == b.beyond && std::ranges::find_first_of(a.rim, b.rim) != a.rim.end();
    const float reach = isAlike ? std::clamp(std::min(a.length, b.length) / 2, kOneFault, kMaxBeam) : kOneFault;
    const auto isNearB = [&, near = b.bounds.grown(reach)](const Meeting::Sample& sample) {
        return near.contains(sample.point) && std::ranges::any_of(b.meetings, [&](const Meeting& other) {
                   return other.bounds.grown(reach).contains(sample.point) &&
                          std::ranges::any_of(other.samples, [&](const Meeting::Sample& second) {
                              return distance(sample.point, second.point) < reach;
                          });
               });
    };
    return std::ranges::any_of(a.meetings,
                               [&](const Meeting& own) { return std::ranges::any_of(own.samples, isNearB); }) ||
           (isAlike && areOneJoint(a, b));
}

/// Of all that a hole's meetings leave uncovered, along the axes.
Box extentOf(const LeakSearch& search, const Hole& hole, const mat3& axes) {
    const AirCells& air = search.survey.map.air;
    Box box;
    for (const Meeting& meeting : hole.meetings)
        for (const vec3 corner : air.polygonOf(air.links[meeting.link])) box.add(corner * axes);
    return box;
}

/// The portal that would cover the opening: the one beside it, grown; or a new one, through the wall.
Finding::Fix coverFor(const LeakSearch& search, const Hole& hole, const std::vector<const Hole*>& parts) {
    constexpr float kMargin = 0.02f;
    Finding::Fix fix;
    Placement old{.axes = hole.axes, .size = vec3{0}};
    if (hole.portal) {
        fix.portal = refTo(*search.level.scene, VolumeKind::Portal, *hole.portal);
        old = placementOf(search.level.scene->portals[*hole.portal].volume);
    }
    Box box;
    for (const Hole* part : parts) box.add(extentOf(search, *part, old.axes));
    box = box.grown(kMargin);
    if (hole.portal) {
        const int through = largestAxis(abs(search.map.portals()[*hole.portal].axes[2] * old.axes));
        const Box own{old.centre * old.axes - old.size / 2.0f, old.centre * old.axes + old.size / 2.0f};
        box.add(own);
        box.min[through] = own.min[through];
        box.max[through] = own.max[through];
    } else {
        box.min.z = box.max.z = box.centre().z;  // a flat portal grows to its areas by itself
    }
    fix.placement = {old.axes, old.axes * box.centre(), box.size()};
    return fix;
}

/// A line along each stretch of a crack.
std::vector<Segment> linesAlong(const LeakSearch& search, const std::vector<const Hole*>& parts) {
    constexpr float kInLine = 0.03f;
    const AirCells& air = search.survey.map.air;
    std::vector<Segment> lines;
    for (const Hole* part : parts) {
        std::vector<Segment> spans;
        for (const Meeting& meeting : part->meetings) {
            // The polygon's length in the wall's plane, through the middle of the gap.
            const std::span<const vec3> polygon = air.polygonOf(air.links[meeting.throatLink]);
            const auto inWall = [&](vec3 v) { return v - meeting.direction * dot(v, meeting.direction); };
            vec3 along{0};
            for (size_t i = 0; i < polygon.size(); ++i)
                if (const vec3 edge = inWall(polygon[(i + 1) % polygon.size()] - polygon[i]);
                    length(edge) > length(along))
                    along = edge;
            if (length(along) < 1e-4f) continue;
            along = normalize(along);
            vec2 range{kInfinity, -kInfinity};
            for (const vec3 corner : polygon)
                range = {std::min(range.x, dot(corner - meeting.throat, along)),
                         std::max(range.y, dot(corner - meeting.throat, along))};
            spans.push_back({meeting.throat + along * range.x, meeting.throat + along * range.y});
        }
        std::ranges::stable_sort(spans, std::greater{}, &Segment::length);
        for (const Segment& span : spans) {
            const auto isContinued = [&](const Segment& line) {
                const vec3 along = (line.to - line.from) / line.length();
                const auto offLine = [&](vec3 point) {
                    const vec3 off = cross(along, point - line.from);
                    return std::abs(dot(off, part->axes[2]));
                };
                return std::max(offLine(span.from), offLine(span.to)) < kInLine + part->width &&
                       std::min(distance(span.from, line.closestPoint(span.from)),
                                distance(span.to, line.closestPoint(span.to))) < 2 * kOneFault;
            };
            const auto line = std::ranges::find_if(lines, isContinued);
            if (line == lines.end()) {
                lines.push_back(span);
                continue;
            }
            const vec3 along = (line->to - line->from) / line->length();
            const auto [low, high] = std::minmax(
                {0.0f, line->length(), dot(span.from - line->from, along), dot(span.to - line->from, along)});
            *line = {line->from + along * low, line->from + along * high};
        }
    }
    return lines;
}

/// The rectangle round an opening.
std::vector<Segment> linesRound(const LeakSearch& search, const Hole& hole) {
    Box box = extentOf(search, hole, hole.axes);
    box.min.z = dot(hole.position, hole.axes[2]);
    const auto at = [&](int corner) { return hole.axes * box.corner(corner); };
    return {{at(0), at(1)}, {at(1), at(3)}, {at(3), at(2)}, {at(2), at(0)}};
}

/// What a portal covers of its opening, in square metres.
float openAreaOf(const LeakSearch& search, const Portal& portal) {
    constexpr float kMinOpenPortal =
        0.25f;  // a portal that is less open has a door leaf in it, which is part of the opening
    constexpr int kAcross = 48;
    int open = 0;
    for (int i = 0; i < kAcross * kAcross; ++i) {
        const vec2 at =
            ((vec2{i % kAcross, i / kAcross} + 0.5f) / float(kAcross) * 2.0f - 1.0f) * vec2{portal.halfSize};
        const Hit hit = search.tracer.trace(portal.toWorld({at, -portal.halfSize.z}), portal.axes[2]);
        open += int(hit.distance > 2 * portal.halfSize.z && hit.kind != Hit::Kind::SolidBack);
    }
    const float fraction = float(open) / (kAcross * kAcross);
    return 4 * portal.halfSize.x * portal.halfSize.y * (fraction > kMinOpenPortal ? fraction : 1);
}

/// A crack is a copy of another if it lies at the same place of the same mesh. Warnings are joined more freely: by the
/// shape of what they are in, as the gaps round a row of doors are.
std::string meshKeyOf(const LeakSearch& search, const Hole& hole, bool isError) {
    if (hole.rim.empty()) return {};
    const InstanceId index = std::ranges::max(hole.rim, {}, [&](InstanceId i) {
        return std::pair{std::ranges::count(hole.rim, i), search.nodeOfInstance(i)};
    });
    std::string shape = search.shapeOfInstance(index);
    if (!isError) return shape;
    const Scene& scene = *search.level.scene;
    const Instance& instance = scene.instances[index];
    if (std::ranges::count(scene.instances, instance.mesh, &Instance::mesh) == 1) return {};
    const dmat4 worldFromMesh = restPose(scene).worldFromNode[instance.node] * instance.nodeFromMesh;
    const ivec3 at{round(dvec3{inverse(worldFromMesh) * dvec4{hole.position, 1}} * 2.0 + 0.137)};
    return fmt::format("{} at {} {} {}", shape, at.x, at.y, at.z);
}

void explainCrack(const LeakSearch& search, const std::vector<const Hole*>& parts, const Hole& hole, Finding& finding) {
    const bool showsDay = std::ranges::any_of(parts, [&](const Hole* part) { return opensOutside(search, *part); });
    const bool isOutward = std::ranges::count(parts, AreaId::Exterior, &Hole::beyond) > 0;
    const std::optional<DaylightView> view = isOutward ? daylightThrough(search.tracer, finding) : std::nullopt;
    finding.isError = isError(search, hole);
    finding.keys.fault = meshKeyOf(search, hole, finding.isError);
    if (!finding.isError)
        finding.keys.sharedCause = "{} gaps between areas are too small to matter, as those round a closed door are.";

    std::string effect = view && view->toSun ? "The sun gets in through it"
                         : view              ? "Daylight shows in it"
                         : showsDay          ? "Daylight gets in round a corner"
                                             : "";
    if (finding.stops >= kMinNotedStops)
        effect += fmt::format("{} another engine it would brighten the room by {:.1f} stops",
                              effect.empty() ? "In" : ", and in", finding.stops);
    else
        effect += effect.empty() ? "It lets in too little light to brighten the room"
                                 : ", though it is too small to brighten the room";
    finding.message = fmt::format("A gap of {} by {} joins '{}' and '{}'{}. {}. {}{}", formatLength(hole.width),
                                  formatLength(hole.length), finding.area, search.map.name(hole.beyond),
                                  hole.isIndirect ? " through hidden space" : "", effect,
                                  finding.isError ? "" : "This bake is immune. ", howToClose(search.level, finding));
}

std::optional<Finding> describe(const LeakSearch& search, const std::vector<const Hole*>& parts) {
    LT_ASSERT(!parts.empty());
    const FindingKind kind = kindOf(*std::ranges::min(parts, {}, [](const Hole* hole) { return kindOf(*hole); }));
    const Hole& hole = *std::ranges::max(parts, {}, [&](const Hole* h) {
        return std::tuple{kindOf(*h) == kind, !h->isIndirect, h->beyond == AreaId::Exterior, stopsOf(search, *h),
                          h->area};
    });
    Finding finding{.kind = kind,
                    .area = search.map.name(hole.room),
                    .position = hole.position,
                    .width = hole.width,
                    .trail = hole.trail,
                    .between = {hole.room, hole.beyond}};
    std::vector<std::string> rim;
    float area = 0;
    for (const Hole* part : parts) {
        finding.bounds.add(part->bounds);
        finding.stops = std::max(finding.stops, stopsOf(search, *part));
        for (const InstanceId instance : part->rim) rim.push_back(search.nodeOfInstance(instance));
        area += part->area;
    }
    finding.nodes = commonestNames(rim);
    finding.onScreen = std::max(onScreenForStops(finding.stops), hole.isIndirect ? 0 : onScreenForArea(area));
    finding.gap = kind == FindingKind::Crack ? linesAlong(search, parts) : linesRound(search, hole);
    if (kind == FindingKind::Crack) {
        // The map's cells cut a crack anywhere, so its place is the middle of its stretch.
        const auto away = [&](const Segment& line) {
            return distance(line.closestPoint(hole.position), hole.position);
        };
        const auto line = std::ranges::min_element(finding.gap, {}, away);
        if (line != finding.gap.end() && away(*line) < hole.width + kLift) finding.position = line->at(0.5f);
        explainCrack(search, parts, hole, finding);
        return finding;
    }

    // A stored bake may have portals that the scene does not, and those cannot be edited.
    if (!hole.portal || *hole.portal < search.level.scene->portals.size()) finding.fix = coverFor(search, hole, parts);
    const std::string between = fmt::format("'{}' and '{}'", finding.area, search.map.name(hole.beyond));
    const std::string effect = finding.stops >= kMinNotedStops
                                   ? fmt::format("the room bakes {:.1f} stops too dark", finding.stops)
                                   : "no baked light passes there";
    if (kind == FindingKind::BadPortal) {
        const float uncovered =
            area / (area + openAreaOf(search, search.map.portals()[hole.portal.value_or(kNoPortal)]));
        if (uncovered < kMinUncovered) return {};
        const std::string& portal = search.level.portalNode(hole.portal.value_or(kNoPortal));
        finding.isError = uncovered > kMaxUncovered;
        finding.nodes.insert(finding.nodes.begin(), portal);
        finding.message = fmt::format(
            "The portal '{}' leaves {:.0f}% of the opening between {} uncovered, so {}. Grow it over the whole "
            "opening.",
            portal, std::ceil(100 * uncovered), between, effect);
    } else {
        finding.isError = true;
        finding.message = fmt::format(
            "An opening of {} by {} between {} has no portal, so {}. Add a portal over it, or give both sides one "
            "area.",
            formatLength(hole.width), formatLength(hole.length), between, effect);
    }
    return finding;
}

}  // namespace

std::vector<Finding> findHoles(const LeakSearch& search) {
    std::vector<Hole> holes = measureHoles(search);
    const auto isMinor = [&](const Hole& hole) { return kindOf(hole) == FindingKind::Crack && !isError(search, hole); };
    std::ranges::stable_partition(holes, std::not_fn(isMinor));
    std::vector<Box> boxes;
    boxes.reserve(holes.size());
    for (const Hole& hole : holes)
        boxes.push_back(hole.portal ? search.map.portals()[*hole.portal].bounds() : hole.bounds);
    for (size_t i = 0; i < holes.size(); ++i) boxes[i].add(holes[i].bounds);
    const BoxTree tree{boxes};

    std::vector<std::vector<const Hole*>> faults;
    std::vector<bool> taken(holes.size());
    for (uint first = 0; first < holes.size(); ++first) {
        if (taken[first]) continue;
        taken[first] = true;
        std::vector<const Hole*> parts{&holes[first]};
        for (size_t next = 0; next < parts.size(); ++next) {
            tree.forEach(boxes[parts[next] - holes.data()].grown(kMaxBeam), [&](uint other) {
                if (taken[other] || !areOneFault(*parts[next], holes[other])) return;
                if (!isMinor(holes[other]) && areUnlikeCracks(*parts[next], holes[other])) return;
                taken[other] = true;
                // A hairline beside a worse crack is its fringe, and joins it to no other.
                if (isMinor(holes[other]) == isMinor(holes[first])) parts.push_back(&holes[other]);
            });
        }
        faults.push_back(std::move(parts));
    }
    std::vector<std::optional<Finding>> findings(faults.size());
    parallelFor(faults.size(), [&](size_t i) { findings[i] = describe(search, faults[i]); });
    return presentOf(std::move(findings));
}

}  // namespace lt
