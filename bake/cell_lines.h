#pragma once

#include "bake/generator.h"
#include "base/random.h"
#include "level/trace/aims.h"
#include "level/trace/light_rule.h"
#include "level/trace/pane_hits.h"

namespace lt {

/// Lines that start from one point, so that its area is looked up once for all of them.
constexpr size_t kLinesAPoint = 8;

/// The points of one cell from which a pass's lines start. They are evenly spread.
class CellPoints {
public:
    CellPoints() = default;
    CellPoints(uint cell, std::span<const Line> lines) {
        Random random{lines[0].random, cell};
        inCube_ = {random.unit(), random.unit(), random.unit()};
    }

    /// Nothing if the point is in another area, or in another part of the cell.
    std::optional<vec3> next(const GeneratorInput& input, const CellSite& site) {
        inCube_ = fract(inCube_ + vec3{0.8191725f, 0.6710436f, 0.5497005f});
        const vec3 point = site.centre + axesOf(input.plan.layout->grids[site.grid]) * (inCube_ - 0.5f) * site.size;
        if (!SiteSampler{*input.plan.layout, {}}.isOwnPart(site, inCube_ - 0.5f)) return {};
        if (site.ownAir & kOneArea) return point;
        const Place place = input.level.areas->placeAt(point);
        return place.area == AreaId(site.area) && !place.isHidden ? std::optional{point} : std::nullopt;
    }

private:
    vec3 inCube_{0};
};

/// A line through a point of a cell, with what it ends on.
struct TracedLine {
    vec3 point;
    const Line& line;
    const Hit& ahead;
    const Hit& behind;

    /// By the light rule. For a colour layer, the area must also see one of the line's ends. That leaves out the
    /// corners of a volume that stick out of a round shell.
    bool isInAir(const GeneratorInput& input, const CellSite& site, bool inColor) const {
        if (!lt::isInAir(ahead.end(), ahead.distance / site.size, behind.end(), behind.distance / site.size, site.area))
            return false;
        const auto isSeen = [&](vec3 way, const Hit& end) {
            return end.hasPlace() && input.tracer.hasRoute(point, way, AreaId(site.area), end);
        };
        return !inColor || !input.settings.visAreas || isSeen(line.direction, ahead) || isSeen(-line.direction, behind);
    }
};

/// One ray from a point of a cell, and how much it counts.
struct CellRay {
    vec3 from;
    vec3 direction;
    const Hit& hit;
    uint random;
    float weight;
    vec4 filter;  ///< of the panes on the way; for a ray to a pane, times its share that reflects

    template <class Light>
    Light filtered(Light light) const {
        if constexpr (std::is_same_v<Light, vec3>)
            return light * vec3{filter};
        else
            return light * filter.w;
    }
};

/// Traces a pass's lines through up to a packet of cells, which should be neighbours. For each cell's place in `cells`,
/// it calls `addWeights(place, six weights)` for the lines that are in air, and `addRay(place, ray)` for
/// their rays that may bring light. With `aims`, further rays go to the room's portals. Gives the number of rays.
size_t traceCellLines(const GeneratorInput& input, std::span<const uint> cells, std::span<const Line> lines,
                      bool inColor, const Aims* aims, const auto& addWeights, const auto& addRay) {
    constexpr size_t kAimedRays = 3;
    constexpr float kEvenDensity = 2 * kLinesAPoint / (4 * kPi);
    const Tracer& tracer = input.tracer;
    std::array<CellPoints, RayPacket::kSize> points;
    for (size_t c = 0; c < cells.size(); ++c) points[c] = {cells[c], lines};
    std::array<std::array<Hit, RayPacket::kSize>, 2 * kLinesAPoint> ends;
    size_t rays = 0;
    for (size_t first = 0; first < lines.size(); first += kLinesAPoint) {
        RayPacket packet;
        for (size_t c = 0; c < cells.size(); ++c) {
            const std::optional<vec3> point = points[c].next(input, input.plan.sites[cells[c]]);
            packet.points[c] = point.value_or(vec3{0});
            packet.randoms[c] = hashBits(cells[c] + hashBits(lines[first].random));
            packet.used[c] = point.has_value();
        }
        // A point drops out once a ray shows that it is inside a solid.
        for (size_t i = 0; i < ends.size() && std::ranges::count(packet.used, true) > 0; ++i) {
            rays += size_t(std::ranges::count(packet.used, true));
            const Line& line = lines[first + i / 2];
            tracer.trace(packet, i % 2 ? -line.direction : line.direction, line.random, ends[i]);
            for (size_t c = 0; c < cells.size(); ++c) packet.used[c] &= ends[i][c].kind != Hit::Kind::SolidBack;
        }

        for (size_t c = 0; c < cells.size(); ++c) {
            if (!packet.used[c]) continue;
            const CellSite& site = input.plan.sites[cells[c]];
            const mat3 axes = axesOf(input.plan.layout->grids[site.grid]);
            const vec3 point = packet.points[c];
            const auto area = AreaId(site.area);
            const bool isAimed = aims && aims->has(area);
            // Both kinds of ray may find a portal, and each counts by how likely it was to (Veach's balance heuristic).
            const auto add = [&](vec3 direction, const Hit& hit, uint random, float weight) {
                const PanesAlong panes = tracePanes(input.level, point, direction, hit.distance);
                if (!givesLight(hit.end()) && panes.hits.empty()) return;
                if (isAimed)
                    weight *= kEvenDensity / (kEvenDensity + kAimedRays * aims->density(area, point, direction));
                if (givesLight(hit.end())) addRay(c, CellRay{point, direction, hit, random, weight, panes.filter});
                for (const PaneHit& pane : panes.hits)
                    if (givesLight(pane.hit.end()))
                        addRay(c, CellRay{point, direction, pane.hit, hashBits(random), weight, pane.filter});
            };
            std::array<float, 6> weights{};
            float air = 0;
            for (size_t i = 0; i < kLinesAPoint; ++i) {
                const Line& line = lines[first + i];
                if (!TracedLine{point, line, ends[2 * i][c], ends[2 * i + 1][c]}.isInAir(input, site, inColor))
                    continue;
                air += 1.0f / kLinesAPoint;
                const vec3 cosines = line.direction * axes;
                for (int face = 0; face < 6; ++face)
                    weights[face] += faceWeight(face, faceCosine(face, cosines), point.y < site.ground);
                add(line.direction, ends[2 * i][c], packet.randoms[c] + line.random, 1);
                add(-line.direction, ends[2 * i + 1][c], packet.randoms[c] - line.random, 1);
            }
            if (air == 0) continue;
            addWeights(c, weights);
            Random random{packet.randoms[c]};
            const float shift = random.unit();
            for (size_t i = 0; isAimed && i < kAimedRays; ++i, ++rays)
                if (const auto way =
                        aims->pick(area, point, {random.unit(), random.unit(), (float(i) + shift) / kAimedRays}))
                    add(*way, tracer.trace(point, *way, random.bits()), random.bits(), air);
        }
    }
    return rays;
}

/// Calls `add(face, weight)` for the three faces of a cell that see along a ray.
void forFacesSeeing(const LsaoGrid& grid, const CellSite& site, vec3 from, vec3 direction, const auto& add) {
    const vec3 cosines = direction * axesOf(grid);
    for (int axis = 0; axis < 3; ++axis) {
        const int face = 2 * axis + int(cosines[axis] < 0);
        add(face, faceWeight(face, cosines[axis], from.y < site.ground));
    }
}

}  // namespace lt
