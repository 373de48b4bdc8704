#include "bake/explanation.h"
#include "lsao/door_state.h"

namespace lt {
namespace {

/// The cells round the point, whose weights add up to 1 where all eight exist.
std::vector<CellReading> cellsAround(const CellSampler& cells, const LsaoGrid& grid, AreaId area, vec3 point,
                                     vec3 normal) {
    const auto corners = cells.lsaoCornersAt(grid, point, normal);
    std::vector<CellReading> found;
    for (int corner = 0; corner < 8; ++corner) {
        if (const uint index = cells.lsaoCornerCell(grid.bricks, corners, corner).x; index != kLsaoNoCell)
            found.push_back({area, cellCentre(grid, corners.first + lsaoCornerOffset(corner)), axesOf(grid),
                             grid.cellSize, cells.faces(index), cells.lsaoCornerWeight(corners, corner),
                             cells.lsaoCellAmbient(index, normal * axesOf(grid))});
    }
    return found;
}

/// As lsaoWalk weighs them.
void addArea(Explanation& out, const Bake& bake, AreaId area, float fraction, float push) {
    const LsaoGrid& grid = bake.layout->grids[size_t(area)];
    const vec3 point = out.point + out.normal * (push * grid.cellSize);
    const auto add = [&](const LsaoGrid& from) {
        std::vector<CellReading> cells = cellsAround(bake.sampler(), from, area, point, out.normal);
        float present = 0;
        for (const CellReading& cell : cells) present += cell.weight;
        for (CellReading& cell : cells) {
            cell.weight *= grid.outdoors != 0 ? fraction : fraction / std::max(present, 1e-20f);
            if (cell.weight > 1e-5f) out.cells.push_back(cell);
        }
        fraction *= grid.outdoors != 0 ? std::max(1 - present, 0.0f) : 0;
    };
    add(grid);
    if (grid.coarser >= 0) add(bake.layout->grids[grid.coarser]);
    out.skyWeight += fraction;
}

void traceLight(Explanation& e, const Level& level, const Tracer& tracer, const Settings& settings, int paths) {
    const LightReference byRule{level, tracer, ReferenceKind::Portal, settings};
    const LightReference physical{level, tracer, ReferenceKind::Physical, settings};
    e.portalLight = byRule.estimateInParallel(e.point, e.normal, e.place.area, paths, 0);
    e.physicalLight = physical.estimateInParallel(e.point, e.normal, e.place.area, paths, 0);
    const Daylight day = daylightOf(settings.render, level.sun);
    traceDirect(e.light, byRule.direct(), level.lamps, settings.render.lampIntensity, day, e.place.area, e.point,
                e.normal);
    Light unruled;
    traceDirect(unruled, physical.direct(), level.lamps, settings.render.lampIntensity, day, e.place.area, e.point,
                e.normal);
    e.physicalDirect = unruled.total();
    for (const PlacedLamp& lamp : level.lamps)
        if (const float light = luminance(byRule.direct().fromLamps({&lamp, 1}, e.point, e.normal, e.place.area));
            light > 0)
            e.lamps.emplace_back(level.scene->nodeName(level.scene->lamps[lamp.index].node),
                                 light * settings.render.lampIntensity);
    std::ranges::stable_sort(e.lamps, std::greater{}, &std::pair<std::string, float>::second);
}

Explanation explainCells(const Bake& bake, vec3 point, vec3 normal, Place place, const Daylight& day, float push) {
    Explanation out{
        .point = point, .normal = normal, .place = place, .baked = bake.sampler().ambient(place, point, normal, push)};
    out.light = readLight(bake, day, push, place, point, normal);
    if (place.isHidden) return out;
    if (place.portal == kNoPortal) {
        addArea(out, bake, place.area, 1, push);
    } else {
        const LsaoPortal& doorway = bake.layout->portals[place.portal];
        const float front = bake.sampler().lsaoFrontShare(doorway, point, normal);
        addArea(out, bake, AreaId(doorway.front), front, push);
        addArea(out, bake, AreaId(doorway.back), 1 - front, push);
    }
    std::ranges::stable_sort(out.cells, std::greater{}, &CellReading::weight);
    return out;
}

}  // namespace

Explanation explainBake(const Bake& bake, vec3 point, vec3 normal, Place place, const RenderSettings& settings,
                        const std::optional<Sun>& sun, std::span<const float> doors, const LampFactors& lamps) {
    const Daylight day = daylightOf(settings, sun);
    if (bake.areas->doors().empty() && lamps.empty())
        return explainCells(bake, point, normal, place, day, settings.normalPush);
    DoorState state{bake};
    state.set(doors);
    state.setLamps(lamps);
    Explanation out = explainCells(state.bake(), point, normal, place, day, settings.normalPush);
    for (const size_t door : state.doorsAffecting(place.area, point)) {
        const auto lightWith = [&](float fraction) {
            state.set(door, fraction);
            return luminance(readLight(state.bake(), day, settings.normalPush, place, point, normal).baked());
        };
        const float fraction = state.fractions()[door];
        if (const float open = lightWith(1); open > 0) out.doors.emplace_back(door, 1 - lightWith(0) / open);
        state.set(door, fraction);
    }
    std::ranges::stable_sort(out.doors, std::greater{}, &std::pair<size_t, float>::second);
    return out;
}

void explainByTracing(Explanation& e, const Level& level, const Tracer& tracer, const Settings& settings, int paths) {
    const Reference byRule{level, tracer, ReferenceKind::Portal, settings.bake};
    e.portalReference = byRule.estimateInParallel(e.point, e.normal, e.place.area, paths, 0);
    e.physicalReference = Reference{level, tracer, ReferenceKind::Physical, settings.bake}.estimateInParallel(
        e.point, e.normal, e.place.area, paths, 0);
    const std::map<PortalId, float> fractions = byRule.portalFractions(e.point, e.normal, e.place.area, paths / 4);
    e.portals.assign(fractions.begin(), fractions.end());
    std::ranges::stable_sort(e.portals, std::greater{}, &std::pair<PortalId, float>::second);
    traceLight(e, level, tracer, settings, paths / 2);
}

}  // namespace lt
