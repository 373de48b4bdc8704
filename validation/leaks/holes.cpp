#include <fmt/format.h>

#include "base/assert.h"
#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/portals.h"
#include "scene/pieces.h"
#include "scene/pose.h"
#include "validation/leaks/hole_shape.h"

namespace lt {
namespace {

constexpr float kMeasuringSlack = 0.995f;  ///< a hole of exactly a threshold's width counts
constexpr float kMaxUncovered = 0.05f;     ///< of an opening, as the contract has it
constexpr float kOneFault = 0.5f;          ///< holes this close together are one
constexpr float kMaxSlitDepth = 4;         ///< the thickest wall whose slit is joined from both mouths
/// A smaller change of light is not worth a number in a message.
constexpr float kMinNotedStops = 0.05f;

FindingKind kindOf(const Hole& hole) {
    return hole.isIndirect                  ? FindingKind::Crack
           : hole.portal                    ? FindingKind::BadPortal
           : hole.width >= kMinOpeningWidth ? FindingKind::MissingPortal
                                            : FindingKind::Crack;
}

/// Whether two cracks are stretches of one joint between two pieces, as on either side of a beam that crosses it.
bool areOneJoint(const Hole& a, const Hole& b) {
    constexpr float kParallel = 0.95f;
    const vec3 offset = b.position - a.position;
    return std::abs(dot(a.across, b.across)) > kParallel && std::abs(dot(offset, a.across)) < a.width + b.width &&
           std::abs(dot(offset, a.direction)) < kOneFault && std::ranges::find_first_of(a.rim, b.rim) != a.rim.end();
}

/// The same opening seen from its two rooms, the parts round one portal, or one slit that runs past several rooms.
bool areOneFault(const Hole& a, const Hole& b) {
    if (a.portal && a.portal == b.portal) return true;
    const bool samePair = std::minmax(a.room, a.beyond) == std::minmax(b.room, b.beyond);
    // A deep slit is found at both of its mouths.
    const auto looksAt = [](const Hole& from, const Hole& to) {
        const float along = std::clamp(dot(to.position - from.position, from.direction), 0.0f, kMaxSlitDepth);
        return Box{from.bounds.min + from.direction * along, from.bounds.max + from.direction * along}
            .grown(kGrowth)
            .overlaps(to.bounds);
    };
    if (samePair && kindOf(a) == FindingKind::Crack && kindOf(b) == FindingKind::Crack &&
        (looksAt(a, b) || looksAt(b, a) || areOneJoint(a, b)))
        return true;
    if (!a.bounds.grown(kOneFault).overlaps(b.bounds) ||
        (!samePair && (kindOf(a) != FindingKind::Crack || kindOf(b) != FindingKind::Crack)))
        return false;
    return std::ranges::any_of(a.crossings, [&](const Crossing& first) {
        return b.bounds.grown(kOneFault).contains(first.point) &&
               std::ranges::any_of(b.crossings, [&](const Crossing& second) {
                   return distance(first.point, second.point) < kOneFault;
               });
    });
}

/// By which the hole would brighten its room.
float stopsOf(const LeakSearch& search, const Hole& hole) {
    const float now = search.lightIn(hole.room);
    return search.stopsBetween(now + hole.addedLight, now);
}

std::vector<Hole> measureHoles(const LeakSearch& search) {
    constexpr float kOneHole = 0.35f;  // a little over the spacing of the lines that find them
    std::vector<Crossing> crossings = findCrossings(search);
    std::erase_if(crossings, [&](const Crossing& c) {
        return search.isExplained(c.point, kOneHole, {FindingKind::BadVolume, FindingKind::Intrusion});
    });
    const auto groups = groupPoints(pointsOf(crossings), kOneHole,
                                    [&](uint a, uint b) { return crossings[a].area == crossings[b].area; });
    std::vector<std::optional<Hole>> measured(groups.size());
    report(search.progress, "measuring holes", 0);
    parallelFor(groups.size(), [&](size_t i) { measured[i] = measureHole(search, pick(crossings, groups[i])); });
    std::vector<Hole> holes;
    for (std::optional<Hole>& hole : measured)
        // What leads through hidden space counts only by its light.
        if (hole && (!hole->isIndirect || stopsOf(search, *hole) >= kMinNotedStops)) holes.push_back(std::move(*hole));
    return holes;
}

/// The portal that would cover the opening: the one beside it, grown; or a new one, through the wall.
Finding::Fix coverFor(const LeakSearch& search, const Hole& hole, const std::vector<const Hole*>& parts,
                      bool isInferred) {
    constexpr float kMargin = 0.02f;
    Finding::Fix fix;
    Placement old{.size = vec3{0}};
    if (hole.portal) {
        fix.portal = refTo(*search.level.scene, VolumeKind::Portal, *hole.portal);
        old = placementOf(search.level.scene->portals[*hole.portal].volume);
    } else {
        const mat3 walls =
            dominantFrame(std::ranges::find(search.map.parts(), hole.room, &AreaPart::area)->shape.triangles());
        const vec3 wall =
            std::ranges::min({walls[0], walls[2]}, {}, [&](vec3 axis) { return std::abs(dot(axis, hole.direction)); });
        const vec3 x = normalize(std::abs(hole.direction.y) < 0.9f ? cross(vec3{0, 1, 0}, hole.direction)
                                                                   : wall - hole.direction * dot(wall, hole.direction));
        old.axes = {x, cross(hole.direction, x), hole.direction};
    }
    Box box;
    for (const Hole* part : parts)
        for (const vec3 point : part->outline) box.add(point * old.axes);
    box.add(hole.position * old.axes);
    // Inferred rooms may meet in a ragged border, and their portal must hold all of it.
    for (const Hole* part : parts)
        for (size_t i = 0; isInferred && i < part->crossings.size(); ++i)
            box.add(
                Box{part->crossings[i].point * old.axes, part->crossings[i].point * old.axes}.grown(1.5f * kGrowth));
    box = box.grown(kMargin);
    const vec3 lean = abs(hole.direction * old.axes);
    const int through = largestAxis(lean);
    if (hole.portal) {
        const Box own{old.centre * old.axes - old.size / 2.0f, old.centre * old.axes + old.size / 2.0f};
        box.add(own);
        if (!isInferred) std::tie(box.min[through], box.max[through]) = std::pair{own.min[through], own.max[through]};
    } else if (!isInferred) {
        box.min[through] = box.max[through] = box.centre()[through];  // a flat portal grows to its areas by itself
    }
    fix.placement = {old.axes, old.axes * box.centre(), box.size()};
    return fix;
}

/// A line along each stretch of a crack. Both mouths of one slit get one.
std::vector<Segment> linesAlong(const std::vector<const Hole*>& parts) {
    constexpr float kSameLine = 0.35f;  // a little over the spacing of the lines that find a hole
    std::vector<Segment> spans;
    for (const Hole* part : parts) {
        // A line may slide on past the end of the gap, round the outside of a corner.
        const Box found = part->bounds.grown(kSameLine);
        for (const Segment& span : part->spans) {
            const vec3 unit = (span.to - span.from) / std::max(span.length(), 1e-6f);
            const float middle = dot(found.centre() - span.from, unit);
            const float half = dot(found.size(), abs(unit)) / 2;
            spans.push_back({span.from + unit * std::clamp(middle - half, 0.0f, span.length()),
                             span.from + unit * std::clamp(middle + half, 0.0f, span.length())});
        }
    }
    std::ranges::stable_sort(spans, std::greater{}, &Segment::length);
    std::vector<Segment> lines;
    for (const Segment& span : spans) {
        const auto isCovered = [&](float fraction) {
            return std::ranges::any_of(lines, [&, at = span.at(fraction)](const Segment& line) {
                return distance(at, line.closestPoint(at)) < std::min(kSameLine, span.length() / 2);
            });
        };
        if (!isCovered(0) || !isCovered(0.5f) || !isCovered(1)) lines.push_back(span);
    }
    return lines;
}

/// The rectangle round an opening.
std::vector<Segment> linesRound(const Hole& hole) {
    const mat3 axes{hole.across, cross(hole.direction, hole.across), hole.direction};
    Box box{hole.position * axes, hole.position * axes};
    for (const vec3 point : hole.outline) box.add(vec3{vec2{point * axes}, box.min.z});
    const auto at = [&](int corner) { return axes * box.corner(corner); };
    return {{at(0), at(1)}, {at(1), at(3)}, {at(3), at(2)}, {at(2), at(0)}};
}

/// A crack is a copy of another if it lies at the same place of the same mesh. Warnings are joined more freely: by the
/// shape of what they are in, as the gaps round a row of doors are.
std::string familyOf(const LeakSearch& search, const Hole& hole, bool isError) {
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
    const ValidateSettings& limits = search.settings.validate;
    bool brightens = false;
    bool opensOutside = false;
    bool letsSunIn = false;
    for (const Hole* part : parts) {
        brightens |= part->addedLight >= search.noticeableOver(search.lightIn(part->room));
        opensOutside |=
            part->beyond == AreaId::Exterior && !part->isIndirect && part->width >= limits.minGap * kMeasuringSlack;
        letsSunIn |= part->letsSunIn;
    }
    finding.isError = opensOutside || brightens;
    finding.family = familyOf(search, hole, finding.isError);
    if (!finding.isError)
        finding.mass = "{} gaps between areas are too small to matter, as those round a closed door are.";

    std::string effect = letsSunIn ? "The sun gets in through it" : opensOutside ? "Daylight shows in it" : "";
    if (finding.stops >= kMinNotedStops)
        effect += fmt::format("{} another engine it would brighten the room by {:.1f} stops",
                              effect.empty() ? "In" : ", and in", finding.stops);
    else
        effect += effect.empty() ? "It lets in too little light to brighten the room"
                                 : ", though it is too small to brighten the room";
    const auto named = std::span{finding.nodes}.first(std::min<size_t>(finding.nodes.size(), 2));
    finding.message = fmt::format(
        "A gap of {} by {} joins '{}' and '{}'{}. {}. This bake is immune. Close it{}.", formatLength(hole.width),
        formatLength(hole.length), finding.area, search.map.name(hole.beyond),
        hole.isIndirect ? " through hidden space" : "", effect,
        named.empty() ? ""
                      : fmt::format(" {} '{}'", named.size() == 1 ? "in" : "between", fmt::join(named, "' and '")));
}

Finding describe(const LeakSearch& search, const std::vector<const Hole*>& parts) {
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
        if (part->room == hole.room) area += part->area;
    }
    finding.nodes = commonestNames(rim);
    finding.onScreen = std::max(onScreenForStops(finding.stops), hole.isIndirect ? 0 : onScreenForArea(area));
    finding.gap = hole.width < kMinOpeningWidth ? linesAlong(parts) : linesRound(hole);
    if (kind == FindingKind::Crack) {
        explainCrack(search, parts, hole, finding);
        return finding;
    }

    finding.blamesInference = kind == FindingKind::BadPortal
                                  ? search.level.isInferredPortal(hole.portal.value_or(kNoPortal))
                                  : search.areInferred(finding.between);
    // A stored bake may have portals that the scene does not, and those cannot be edited.
    if (!hole.portal || *hole.portal < search.level.scene->portals.size())
        finding.fix = coverFor(search, hole, parts, finding.blamesInference);
    const std::string between = fmt::format("'{}' and '{}'", finding.area, search.map.name(hole.beyond));
    const std::string effect = finding.stops >= kMinNotedStops
                                   ? fmt::format("the room bakes {:.1f} stops too dark", finding.stops)
                                   : "no baked light passes there";
    if (kind == FindingKind::BadPortal) {
        const float uncovered = area / (area + hole.portalArea);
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
    const std::vector<Hole> holes = measureHoles(search);
    std::vector<Box> boxes;
    boxes.reserve(holes.size());
    for (const Hole& hole : holes)
        boxes.push_back(hole.portal ? search.map.portals()[*hole.portal].bounds() : hole.bounds);
    for (size_t i = 0; i < holes.size(); ++i) boxes[i].add(holes[i].bounds);
    const BoxTree tree{boxes};

    std::vector<Finding> findings;
    std::vector<bool> taken(holes.size());
    for (uint first = 0; first < holes.size(); ++first) {
        if (taken[first]) continue;
        taken[first] = true;
        std::vector<const Hole*> parts{&holes[first]};
        for (size_t next = 0; next < parts.size(); ++next) {
            tree.forEach(boxes[parts[next] - holes.data()].grown(kMaxSlitDepth), [&](uint other) {
                if (taken[other] || !areOneFault(*parts[next], holes[other])) return;
                taken[other] = true;
                parts.push_back(&holes[other]);
            });
        }
        findings.push_back(describe(search, parts));
    }
    return findings;
}

}  // namespace lt
