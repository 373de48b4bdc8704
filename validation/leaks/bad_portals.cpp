#include <fmt/format.h>

#include <map>

#include "base/parallel.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// The areas that lines through the portal lead to. If a door leaf stops them all, those before its two faces.
std::vector<AreaId> areasMet(const LeakSearch& search, const Portal& portal) {
    constexpr int kMinLines = 3;     // fewer may have slipped past the frame
    constexpr float kMaxToRoom = 1;  // a room that is further off lies beyond some other air
    constexpr int kAcross = 9;
    std::map<AreaId, int> throughClear;
    std::map<AreaId, int> throughLeaf;
    int clear = 0;
    for (int i = 0; i < kAcross * kAcross; ++i) {
        const vec2 at = (vec2{i % kAcross, i / kAcross} + vec2{0.47f, 0.53f}) / float(kAcross) * 2.0f - 1.0f;
        const auto end = [&](float sign) {
            return portal.toWorld({at * vec2{portal.halfSize}, sign * (portal.halfSize.z + kLift)});
        };
        const bool isClear = !search.tracer.isBlocked(end(-1), portal.axes[2], distance(end(-1), end(1)));
        if (!portal.contains((end(-1) + end(1)) / 2.0f) ||
            (!isClear && std::max(std::abs(at.x), std::abs(at.y)) > 0.5f))
            continue;
        if (!search.tracer.isAir(end(-1)) && !search.tracer.isAir(end(1))) continue;
        clear += int(isClear);
        for (const float sign : {-1.0f, 1.0f}) {
            const auto straight = search.survey.arrival(end(sign), portal.axes[2] * sign);
            if (straight && (straight->area == AreaId::Exterior || distance(straight->point, end(sign)) < kMaxToRoom)) {
                if (isClear)
                    ++throughClear[straight->area];
                else
                    ++throughLeaf[straight->area];
            }
        }
    }
    std::vector<AreaId> met;
    for (const auto& [area, lines] : clear >= kMinLines ? throughClear : throughLeaf)
        if (lines >= kMinLines) met.push_back(area);
    return met;
}

/// An earlier portal that joins the same areas over much of the same opening.
std::optional<PortalId> doubled(const AreaMap& map, PortalId index) {
    const Portal& portal = map.portals()[index];
    std::optional<PortalId> twin;
    map.portalTree().forEach(portal.bounds().grown(kGrowth), [&](uint i) {
        const Portal& other = map.portals()[i];
        // The pieces that cover a bent opening also overlap, but at an angle or by their rims.
        const auto isOver = [](const Portal& a, const Portal& b) {
            constexpr float kMinOverlap = 0.6f;  // two halves of one opening overlap by less
            constexpr float kParallel = 0.95f;
            Box box;
            for (int corner = 0; corner < 8; ++corner)
                box.add(a.toLocal(b.toWorld(Box{-b.halfSize, b.halfSize}.corner(corner))));
            const vec3 overlap = min(box.max, a.halfSize) - max(box.min, -a.halfSize);
            return std::abs(dot(a.axes[2], b.axes[2])) > kParallel && overlap.x > 0 && overlap.z > -kGrowth &&
                   overlap.x * overlap.y > kMinOverlap * box.size().x * box.size().y;
        };
        const bool isEarlier = std::tie(other.name, i) < std::tie(portal.name, index);
        if (isEarlier && std::minmax(other.back, other.front) == std::minmax(portal.back, portal.front) &&
            (isOver(portal, other) || isOver(other, portal)))
            twin = PortalId(i);
    });
    return twin;
}

std::string faultOf(const LeakSearch& search, PortalId index, std::vector<std::string>& nodes,
                    std::vector<AreaId>& met) {
    const Portal& portal = search.map.portals()[index];
    if (!portal.joinsAreas())
        return portal.back == AreaId::Exterior
                   ? "meets no area, so it passes no light. Move it into an opening, or draw the room's volume up to it"
                   : fmt::format("lies wholly in '{}', so it passes no light. Move it into an opening",
                                 search.map.name(portal.back));
    if (portal.isInferred) return {};  // it claims only its own areas' air, so it may overlap anything
    if (const auto twin = doubled(search.map, index))
        return fmt::format("doubles '{}' in the same opening. Remove one",
                           nodes.emplace_back(search.level.portalNode(*twin)));

    met = areasMet(search, portal);
    if (std::ranges::all_of(met, [&](AreaId area) { return area == portal.back || area == portal.front; })) return {};
    std::vector<std::string> names;
    names.reserve(met.size());
    for (const AreaId area : met) names.push_back("'" + search.map.name(area) + "'");
    return fmt::format("joins '{}' and '{}', but lines through it lead to {}, so some of its light is lost. {}",
                       search.map.name(portal.back), search.map.name(portal.front), fmt::join(names, " and "),
                       met.size() > 2 ? "Split it into one portal for each pair" : "Correct its 'joins', or move it");
}

}  // namespace

std::vector<Finding> findBadPortals(const LeakSearch& search) {
    std::vector<std::pair<std::string, std::vector<std::string>>> faults(search.map.portals().size());
    std::vector<std::vector<AreaId>> met(faults.size());
    parallelFor(faults.size(), search.progress, "checking portals", [&](size_t index) {
        auto& [fault, nodes] = faults[index];
        nodes = {search.level.portalNode(PortalId(index))};
        fault = faultOf(search, PortalId(index), nodes, met[index]);
    });
    std::vector<Finding> findings;
    for (size_t i = 0; i < faults.size(); ++i) {
        const auto index = PortalId(i);
        const Portal& portal = search.map.portals()[index];
        const auto& [fault, nodes] = faults[index];
        if (fault.empty() || search.isExplained(portal.centre, kNearCause, {FindingKind::BadVolume})) continue;
        const vec3 through = portal.axes[2] * (portal.back == AreaId::Exterior ? -1.0f : 1.0f);
        const auto out = [&](vec3 direction) {
            return portal.centre +
                   direction * std::min(1.5f, 0.9f * search.tracer.trace(portal.centre, direction).distance);
        };
        findings.push_back({.kind = FindingKind::BadPortal,
                            .isError = true,
                            .area = search.map.name(portal.back == AreaId::Exterior ? portal.front : portal.back),
                            .position = portal.centre,
                            .bounds = portal.bounds(),
                            .nodes = nodes,
                            .trail = {out(-through), portal.centre, out(through)},
                            .message = fmt::format("The portal '{}' {}.", nodes[0], fault)});
        Finding& finding = findings.back();
        finding.between = {portal.back, portal.front};
        for (const AreaId area : met[index])
            if (area != portal.back && area != portal.front) finding.between.push_back(area);
        if (portal.joinsAreas() && doubled(search.map, index) && index < search.level.scene->portals.size())
            finding.fix = {refTo(*search.level.scene, VolumeKind::Portal, index)};
    }
    return findings;
}

}  // namespace lt
