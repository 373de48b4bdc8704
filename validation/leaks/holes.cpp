#include <fmt/format.h>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/portals.h"
#include "validation/leaks/hole_shape.h"

namespace lt {
namespace {

constexpr float kMeasuringSlack = 0.995f;  ///< a hole of exactly a threshold's width counts
constexpr float kMostUncovered = 0.05f;
constexpr float kOneFault = 0.5f;  ///< holes this close together are one

FindingKind kindOf(const Hole& hole) {
    return hole.portal                       ? FindingKind::BadPortal
           : hole.width >= kNarrowestOpening ? FindingKind::MissingPortal
                                             : FindingKind::Crack;
}

/// The same opening seen from its two rooms, the parts round one portal, or one slit that runs past several rooms.
bool areOneFault(const Hole& a, const Hole& b) {
    if (a.portal && a.portal == b.portal) return true;
    const bool samePair = std::minmax(a.room, a.beyond) == std::minmax(b.room, b.beyond);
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

std::vector<Hole> measureHoles(const LeakSearch& search) {
    std::vector<Crossing> crossings = findCrossings(search);
    std::erase_if(crossings,
                  [&](const Crossing& c) { return search.isExplained(c.point, 0.35f, {FindingKind::BadVolume}); });
    const auto groups =
        groupPoints(pointsOf(crossings), 0.35f, [&](uint a, uint b) { return crossings[a].area == crossings[b].area; });
    std::vector<std::optional<Hole>> measured(groups.size());
    report(search.progress, "measuring holes", 0);
    parallelFor(groups.size(), [&](size_t i) { measured[i] = measureHole(search, pick(crossings, groups[i])); });
    std::vector<Hole> holes;
    for (std::optional<Hole>& hole : measured)
        if (hole) holes.push_back(std::move(*hole));
    return holes;
}

/// The portal that would cover the opening: the one beside it, grown; or a new one, through the wall.
Finding::Mend coverFor(const LeakSearch& search, const Hole& hole, const std::vector<const Hole*>& parts) {
    constexpr float kMargin = 0.02f;
    Finding::Mend mend;
    Placement old{.size = vec3{0}};
    if (hole.portal) {
        mend.portal = refTo(*search.level.scene, VolumeKind::Portal, *hole.portal);
        old = placementOf(search.level.scene->portals[*hole.portal].volume);
    } else {
        const mat3 walls = axesOf(search.bake.layout->grids[size_t(hole.room)]);
        const vec3 wall =
            std::ranges::min({walls[0], walls[2]}, {}, [&](vec3 axis) { return std::abs(dot(axis, hole.way)); });
        const vec3 x = normalize(std::abs(hole.way.y) < 0.9f ? cross(vec3{0, 1, 0}, hole.way)
                                                             : wall - hole.way * dot(wall, hole.way));
        old.axes = {x, cross(hole.way, x), hole.way};
    }
    Box box;
    for (const Hole* part : parts)
        for (const vec3 point : part->outline) box.add(point * old.axes);
    box.add(hole.position * old.axes);
    box = box.grown(kMargin);
    const vec3 lean = abs(hole.way * old.axes);
    const int through = lean.x == maxOf(lean) ? 0 : lean.y == maxOf(lean) ? 1 : 2;
    if (hole.portal) {
        const Box own{old.centre * old.axes - old.size / 2.0f, old.centre * old.axes + old.size / 2.0f};
        box.add(own);
        box.min[through] = own.min[through];
        box.max[through] = own.max[through];
    } else {
        box.min[through] = box.max[through] = box.centre()[through];  // a flat portal grows to its areas by itself
    }
    mend.placement = {old.axes, old.axes * box.centre(), box.size()};
    return mend;
}

Finding describe(const LeakSearch& search, const std::vector<const Hole*>& parts) {
    const auto stopsOf = [&](const Hole* hole) {
        const float now = search.air.room(hole->room).ambient;
        return search.stopsBetween(now + hole->addedAmbient, now);
    };
    const FindingKind kind = kindOf(*std::ranges::min(parts, {}, [](const Hole* hole) { return kindOf(*hole); }));
    const Hole& hole = *std::ranges::max(parts, {}, [&](const Hole* h) {
        return std::tuple{kindOf(*h) == kind, h->beyond == AreaId::Exterior, stopsOf(h), h->area};
    });
    const ValidateSettings& limits = search.settings.validate;

    Finding finding{.kind = kind,
                    .area = search.map.name(hole.room),
                    .position = hole.position,
                    .width = hole.width,
                    .trail = hole.trail};
    std::vector<std::string> rim;
    float area = 0;
    bool brightens = false;
    bool opensOutside = false;
    for (const Hole* part : parts) {
        finding.bounds.add(part->bounds);
        finding.stops = std::max(finding.stops, stopsOf(part));
        rim.insert(rim.end(), part->rim.begin(), part->rim.end());
        if (part->room == hole.room) area += part->area;
        brightens |= part->addedAmbient >= std::max(limits.minAmbient, search.air.room(part->room).ambient *
                                                                           (std::exp2(limits.crackStops) - 1));
        opensOutside |= part->beyond == AreaId::Exterior && part->width >= limits.minGap * kMeasuringSlack;
    }
    finding.nodes = commonestNames(rim);
    if (kind != FindingKind::Crack) finding.mend = coverFor(search, hole, parts);
    const std::string between = fmt::format("'{}' and '{}'", finding.area, search.map.name(hole.beyond));
    const std::string size = fmt::format("{} by {}", formatLength(hole.width), formatLength(hole.length));
    if (kind == FindingKind::BadPortal) {
        const float uncovered = area / (area + hole.portalArea);
        const std::string& portal = search.level.scene->portals[hole.portal.value_or(0)].volume.node;
        finding.isError = uncovered > kMostUncovered;
        finding.nodes.insert(finding.nodes.begin(), portal);
        finding.message = fmt::format(
            "The portal '{}' leaves {:.0f}% of the opening between {} uncovered, so the room bakes {:.1f} stops too "
            "dark. Grow it over the whole opening.",
            portal, std::ceil(100 * uncovered), between, finding.stops);
    } else if (kind == FindingKind::MissingPortal) {
        finding.isError = true;
        finding.message = fmt::format(
            "An opening of {} between {} has no portal, so the room bakes {:.1f} stops too dark. Add a portal over it, "
            "or give both sides one area.",
            size, between, finding.stops);
    } else {
        finding.isError = opensOutside || brightens;
        finding.message = fmt::format(
            "A gap of {} joins {}. This bake is immune, but the sun gets in, and in another engine it would brighten "
            "the room by {:.1f} stops. Close it{}{}.",
            size, between, finding.stops,
            finding.nodes.empty()       ? ""
            : finding.nodes.size() == 1 ? " in "
                                        : " between ",
            finding.nodes.empty()
                ? ""
                : fmt::format(
                      "'{}'",
                      fmt::join(std::span{finding.nodes}.first(std::min<size_t>(finding.nodes.size(), 2)), "' and '")));
    }
    return finding;
}

}  // namespace

void findHoles(LeakSearch& search) {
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
            tree.forEach(boxes[parts[next] - holes.data()].grown(kOneFault), [&](uint other) {
                if (taken[other] || !areOneFault(*parts[next], holes[other])) return;
                taken[other] = true;
                parts.push_back(&holes[other]);
            });
        }
        Finding finding = describe(search, parts);
        // A portal that has strayed from its opening, or joins the wrong areas, is the cause of the hole that it
        // leaves.
        const auto cause = std::ranges::find_if(search.findings, [&](const Finding& f) {
            return f.kind == FindingKind::BadPortal && finding.kind != FindingKind::Crack &&
                   f.bounds.grown(0.6f).overlaps(finding.bounds);
        });
        if (cause == search.findings.end()) {
            findings.push_back(std::move(finding));
        } else {
            cause->stops = std::max(cause->stops, finding.stops);
            cause->bounds.add(finding.bounds);
        }
    }
    std::ranges::move(findings, std::back_inserter(search.findings));
}

}  // namespace lt
