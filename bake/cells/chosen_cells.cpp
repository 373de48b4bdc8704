#include "bake/cells/chosen_cells.h"

#include <map>
#include <numeric>

#include "bake/cells/cell_sizes.h"
#include "bake/cells/open_ground.h"
#include "bake/kept/kept_bricks.h"
#include "base/parallel.h"

namespace lt {
namespace {

using Patches = std::vector<Triangle>;

/// By area, those of these surfaces. One in a doorway also reads the other area's cells, but counts only for its own.
/// So the cells stay where they are when a portal is closed.
std::vector<Patches> patchesByArea(const Level& level, std::span<const uint> surfaces, bool visAreas) {
    constexpr size_t kBlock = 4096;
    std::vector<std::map<AreaId, Patches>> blocks((surfaces.size() + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t block) {
        const std::function<void(const Triangle&, Place)> add = [&](const Triangle& patch, Place place) {
            blocks[block][visAreas ? place.area : AreaId::Exterior].push_back(patch);
        };
        for (size_t i = block * kBlock; i < std::min((block + 1) * kBlock, surfaces.size()); ++i) {
            const Surface& surface = level.geometry->surfaces[surfaces[i]];
            for (int side = 0; side < surface.sideCount(); ++side) level.forEachPatch(surface, side, add);
        }
    });
    std::vector<std::vector<Patches>> lists(visAreas ? level.areas->names().size() : 1);
    for (auto& block : blocks)
        for (auto& [area, list] : block) lists[size_t(area)].push_back(std::move(list));
    std::vector<Patches> patches(lists.size());
    parallelFor(lists.size(), [&](size_t area) {
        if (!lists[area].empty()) patches[area] = joined(std::move(lists[area]));
    });
    return patches;
}

/// For each area that `isWanted`, those that it has cells throughout: its portals, and a room's volumes.
std::vector<Shapes> shapesByArea(const AreaMap& map, const auto& isWanted) {
    std::vector<Shapes> shapes(map.names().size());
    for (const AreaPart& part : map.parts())
        if (part.area != AreaId::Exterior && isWanted(part.area)) shapes[size_t(part.area)].push_back(&part.shape);
    for (const Portal& portal : map.portals())
        for (const AreaId area : {portal.back, portal.front})
            if ((area != AreaId::Exterior || portal.joinsAreas()) && isWanted(area))
                for (const Polyhedron& part : portal.parts) shapes[size_t(area)].push_back(&part);
    return shapes;
}

class CellChooser {
public:
    CellChooser(const Level& level, const Tracer& tracer, const BakeSettings& settings,
                const std::vector<std::vector<vec3>>& sources)
        : level_{level}, tracer_{tracer}, settings_{settings}, sources_{sources} {}

    /// Rooms that an `earlier` plan has are only spared the marking of their cells.
    ChosenCells everywhere(const EarlierPlan* earlier) const {
        std::vector<uint> surfaces(level_.geometry->surfaces.size());
        std::iota(surfaces.begin(), surfaces.end(), 0);
        auto patches = patchesByArea(level_, surfaces, settings_.visAreas);
        const auto shapes = shapesByArea(*level_.areas, [&](AreaId) { return settings_.visAreas; });
        ChosenCells chosen{std::vector<CellSet>(patches.size()), surfaceAreasOf(patches)};
        const std::vector<float> sizes = usualSizes(chosen.surfaceAreas);
        chosen.openGround = std::make_shared<OpenGround>(patches[0], *level_.geometry, sizes[0]);
        patches[0] = chosen.openGround->takenFrom(std::move(patches[0]), level_, tracer_);
        parallelFor(patches.size(), [&](size_t area) {
            float size = level_.cellSizes[area].value_or(sizes[area]);
            if (settings_.maxAreaCells > 0)
                size = std::max(size, cellSizeForCount(settings_.maxAreaCells, areaOf(patches[area]), shapes[area]));
            const LsaoGrid* same = earlier ? earlier->unchangedGridOf(AreaId(area)) : nullptr;
            chosen.sets[area] = same && same->cellSize == size
                                    ? storedCells(*earlier->plan.layout, *same)
                                    : newCells(AreaId(area), patches[area], shapes[area], size);
        });
        return chosen;
    }

    /// Nothing if the change reaches all over the level, or changes the size of the cells elsewhere.
    std::optional<ChosenCells> roundChange(const EarlierPlan& earlier) const {
        if (!settings_.visAreas || settings_.maxAreaCells > 0) return {};
        const CellLayout& layout = *earlier.plan.layout;
        const OpenGround& ground = *earlier.plan.openGround;
        Box changed;
        for (const Box& box : earlier.change->boxes()) changed.add(box);
        Box outdoors = changed.grown(ground.reach(level_));
        outdoors.min.y = level_.bounds.min.y;
        outdoors.max.y = level_.bounds.max.y;
        const Box marked = outdoors.grown(2 * kLsaoBrickSide * layout.grids[0].cellSize);
        std::vector<Box> searched{marked.grown(ground.reach(level_))};
        if (searched[0].contains(level_.bounds)) return {};

        const size_t areas = level_.areas->names().size();
        const auto kept =
            tabulate<const LsaoGrid*>(areas, [&](size_t a) { return earlier.unchangedGridOf(AreaId(a)); });
        for (size_t room = 1; room < areas; ++room)
            if (const std::optional<AreaId> old = earlier.change->earlierArea(AreaId(room)); old && !kept[room])
                searched.push_back(boundsOfGrid(layout.grids[size_t(*old)]));
        for (Box& box : searched) box = {max(box.min, level_.bounds.min), min(box.max, level_.bounds.max)};
        auto patches = patchesByArea(level_, level_.geometry->surfacesIn(BoxTree{searched}), true);

        ChosenCells chosen{std::vector<CellSet>(areas), surfaceAreasOf(patches), earlier.plan.openGround};
        for (size_t room = 1; room < areas; ++room)
            if (kept[room]) chosen.surfaceAreas[room] = earlier.plan.surfaceAreas[kept[room] - layout.grids.data()];
        std::vector<float> sizes = usualSizes(chosen.surfaceAreas);
        for (size_t area = 0; area < areas; ++area) {
            sizes[area] = level_.cellSizes[area].value_or(sizes[area]);
            if (const LsaoGrid* grid = area == 0 ? layout.grids.data() : kept[area];
                grid && grid->cellSize != sizes[area])
                return {};
        }

        patches[0] = ground.takenFrom(std::move(patches[0]), level_, tracer_);
        std::erase_if(patches[0], [&](const Triangle& patch) { return !patch.bounds().overlaps(marked); });
        auto shapes = shapesByArea(*level_.areas, [&](AreaId area) { return !kept[size_t(area)]; });
        Shapes& portals = shapes[0];
        std::erase_if(portals, [&](const Polyhedron* part) { return !part->bounds().overlaps(marked); });
        std::optional<CellSet> exterior = storedCells(layout, layout.grids[0]);
        if (!changed.empty())
            exterior = exteriorCellsWithin(outdoors, std::move(*exterior), level_, patches[0], portals);
        if (!exterior) return {};
        chosen.sets[0] = std::move(*exterior);
        parallelFor(areas - 1, [&](size_t i) {
            const size_t room = i + 1;
            chosen.sets[room] = kept[room] ? storedCells(layout, *kept[room])
                                           : newCells(AreaId(room), patches[room], shapes[room], sizes[room]);
        });
        return chosen;
    }

private:
    CellSet newCells(AreaId area, const Patches& patches, const Shapes& shapes, float cellSize) const {
        return area == AreaId::Exterior ? exteriorCells(level_, patches, shapes, cellSize, settings_.visAreas)
                                        : interiorCells(level_, area, patches, shapes, cellSize);
    }

    static double areaOf(std::span<const Triangle> patches) {
        double sum = 0;
        for (const Triangle& patch : patches) sum += patch.area();
        return sum;
    }

    /// The exterior's is not needed, and is 0.
    static std::vector<double> surfaceAreasOf(const std::vector<Patches>& patches) {
        std::vector<double> areas(patches.size());
        parallelFor(areas.size() - 1, [&](size_t i) { areas[i + 1] = areaOf(patches[i + 1]); });
        return areas;
    }

    /// By area, unless it has a size of its own.
    std::vector<float> usualSizes(std::span<const double> surfaceAreas) const {
        return settings_.cellSize == kAuto ? automaticCellSizes(surfaceAreas, sources_, tracer_)
                                           : std::vector<float>(surfaceAreas.size(), settings_.cellSize);
    }

    const Level& level_;
    const Tracer& tracer_;
    const BakeSettings& settings_;
    const std::vector<std::vector<vec3>>& sources_;
};

}  // namespace

ChosenCells chooseCells(const Level& level, const Tracer& tracer, const BakeSettings& settings,
                        const std::vector<std::vector<vec3>>& sources, const EarlierPlan* earlier) {
    const CellChooser chooser{level, tracer, settings, sources};
    std::optional<ChosenCells> chosen = earlier ? chooser.roundChange(*earlier) : std::nullopt;
    return chosen ? std::move(*chosen) : chooser.everywhere(earlier);
}

}  // namespace lt
