#include <fmt/core.h>
#include <set>
#include "render/post/colors.h"
#include "viewer/overlays/overlays.h"

namespace lt::viewer {
namespace {

/// In the picture's exposure, so that they compare with the ambient view.
void drawCubes(const Workbench& bench, const Picture& picture, DebugDraw& draw, std::vector<CellReading> cells,
               float fraction) {
    const float exposure =
        std::exp2(bench.live.settings.render.exposure + picture.viewport.instance().player.frame().look.exposure);
    std::ranges::sort(cells, {}, [&](const CellReading& cell) { return -draw.depthOf(cell.centre); });
    for (const CellReading& cell : cells) {
        std::array<ImU32, 6> faces{};
        std::ranges::transform(cell.faces, faces.begin(), [&](float ambient) {
            return colorOf(vec3{srgbSteps(std::min(ambient * exposure, 1.0f)) / 255});
        });
        draw.cube(cell.centre, cell.axes * (cell.size * fraction), faces, colorOf(areaColor(uint(cell.area)), 0.8f));
    }
}

/// Those whose centres are in the box, in air, and in sight.
void addCells(const Workbench& bench, const Picture& picture, const DebugDraw& draw, AreaId area, const Box& box,
              std::vector<CellReading>& cells) {
    const Bake* const withDoors = picture.viewport.instance().renderer.bakeWithDoors();
    const Bake& bake = withDoors && withDoors->areas == bench.shown.bake->areas ? *withDoors : *bench.shown.bake;
    const CellSampler sampler = bake.sampler();
    const LsaoGrid& grid = bake.layout->grids[size_t(area)];
    Box range;
    for (int corner = 0; corner < 8; ++corner) range.add(sampler.lsaoGridPosition(grid, box.corner(corner)));
    const ivec3 first = max(ceil(range.min), 0.0f);
    const ivec3 last = min(floor(range.max), vec3{grid.bricks * kLsaoBrickSide});
    for (ivec3 cell = first; cell.z <= last.z; ++cell.z) {
        for (cell.y = first.y; cell.y <= last.y; ++cell.y) {
            for (cell.x = first.x; cell.x <= last.x; ++cell.x) {
                const vec3 centre = cellCentre(grid, cell);
                const uint part =
                    sampler.lsaoPartsAt(grid.bricks, cell, vec3{0}) & kLsaoNoPart;  // the one at its centre
                const uint index = sampler.findPart(grid, cell, part);
                if (index == kLsaoNoCell || !box.contains(centre) || centre.y > picture.viewport.cutHeight ||
                    draw.depthOf(centre) < 0)
                    continue;
                if ((!bench.live.settings.bake.visAreas || bake.areas->placeAt(centre).area == area) &&
                    !draw.isHidden(centre))
                    cells.push_back({area, centre, axesOf(grid), grid.cellSize, sampler.faces(index)});
            }
        }
    }
}

}  // namespace

void drawCells(const CellOverlay& overlay, const Workbench& bench, const Picture& picture, DebugDraw& draw) {
    if (overlay.kind == CellOverlay::Kind::None || !bench.shown.bake) return;
    const Bake& bake = *bench.shown.bake;
    const AreaMap& map = *bake.areas;
    const Camera& camera = picture.viewport.camera();
    const auto cellSizeOf = [&](AreaId area) { return bake.layout->grids[size_t(area)].cellSize; };
    std::vector<CellReading> cells;
    if (overlay.kind == CellOverlay::Kind::Area) {
        const size_t named = std::ranges::find(map.names(), overlay.area) - map.names().begin();
        const AreaId area = named < map.names().size() ? AreaId(named) : map.placeAt(camera.position).area;
        Box room = area == AreaId::Exterior ? picture.level().bounds : Box{};
        for (const AreaPart& part : map.parts())
            if (part.area == area) room.add(part.shape.bounds());
        const vec3 focus = clamp(camera.position, room.min, room.max);
        if (!room.empty()) addCells(bench, picture, draw, area, Box{focus, focus}.grown(14 * cellSizeOf(area)), cells);
    } else {
        const float reach = 25 * cellSizeOf(AreaId::Exterior);
        const float ahead = (overlay.sliceHeight - camera.position.y) / camera.forward().y;
        const vec3 focus =
            camera.position + camera.forward() * (ahead > 0 && camera.forward().y < -0.2f ? ahead : reach / 2);
        const auto sliceFor = [&](float half) {
            return Box{{focus.x - reach, overlay.sliceHeight - half, focus.z - reach},
                       {focus.x + reach, overlay.sliceHeight + half, focus.z + reach}};
        };
        std::set<AreaId> areas{AreaId::Exterior};
        if (bench.live.settings.bake.visAreas)
            map.partTree().forEach(sliceFor(0), [&](uint part) { areas.insert(map.parts()[part].area); });
        for (const AreaId area : areas) addCells(bench, picture, draw, area, sliceFor(cellSizeOf(area) / 2), cells);
    }
    drawCubes(bench, picture, draw, std::move(cells), 0.13f);
}

void drawExplanation(const Explanation& e, const Workbench& bench, const Picture& picture, DebugDraw& draw) {
    for (const auto& [index, fraction] : e.portals) {
        const Portal& portal = picture.level().areas->portals()[index];
        if (fraction < 0.03f) continue;
        for (const Polyhedron& part : portal.parts) draw.outline(part, kPortalColor, 2);
        draw.label(portal.centre, fmt::format("{}: {:.0f}%", portal.name, 100 * fraction), kPortalColor);
    }
    for (const CellReading& cell : e.cells) draw.line(e.point, cell.centre, kChosenColor, 0.7f + 4 * cell.weight);
    drawCubes(bench, picture, draw, e.cells, 0.07f);
    for (size_t i = 0; i < e.cells.size(); ++i)
        draw.label(e.cells[i].centre, fmt::format("{}: {:.0f}%", i + 1, 100 * e.cells[i].weight), IM_COL32_WHITE, 28);
    draw.disc(e.point, kChosenColor, 4);
}

void drawList(const ListReading& list, std::optional<size_t> hoveredPair, DebugDraw& draw) {
    constexpr float kIntoSky = 4;
    const auto at = [&](float along) { return list.point + list.direction * along; };
    const vec2 ends = (list.items.empty() ? vec2{0} : vec2{list.items.front().along, list.items.back().along}) +
                      vec2{-kIntoSky, kIntoSky};
    for (size_t i = 0; i < list.pairs.size(); ++i) {
        const ListReading::Pair& pair = list.pairs[i];
        const vec3 from = at(pair.first ? list.items[*pair.first].along : ends.x);
        const vec3 to = at(pair.second ? list.items[*pair.second].along : ends.y);
        const float thickness = hoveredPair == i ? 7 : 3;
        draw.line(from, to, IM_COL32(0, 0, 0, 170), thickness + 3, false);
        draw.line(from, to, pairColor(pair), thickness, false);
        if (pair.verdict != ListReading::Verdict::NotFacing)
            draw.label((from + to) / 2.0f, pair.reason, pairColor(pair), -22);
    }
    for (const ListReading::Item& item : list.items)
        item.isPortal ? draw.ring(at(item.along), kPortalColor, 7)
                      : draw.disc(at(item.along), colorOf(areaColor(uint(item.area))), 4.5f);
}

}  // namespace lt::viewer
