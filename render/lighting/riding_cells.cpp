#include "render/lighting/riding_cells.h"

#include <cstring>
#include <utility>

namespace lt {
namespace {

template <class Item>
RidingCells::Patch patchOf(std::optional<DoorTable> table, size_t first, const std::vector<Item>& items) {
    RidingCells::Patch patch{table, first * sizeof(Item), std::vector<uint8_t>(items.size() * sizeof(Item))};
    if (!items.empty()) std::memcpy(patch.bytes.data(), items.data(), patch.bytes.size());
    return patch;
}

/// Adds a layout's bricks and their splits. `allBricks` is how many there will be in the end.
void addBricks(CellLayout& to, const CellLayout& from, size_t allBricks) {
    const auto firstBrick = uint(to.bricks.size());
    const size_t firstSplit = to.splits.size();
    to.splits.insert(to.splits.end(), from.splits.begin(), from.splits.end());
    for (LsaoBrick brick : from.bricks) {
        brick.firstCell += to.cellCount;
        if (brick.split != 0) {
            const size_t head = firstSplit + brick.split - from.bricks.size();
            to.splits[head].firstCell += firstBrick;
            brick.split = uint(allBricks + head);
        }
        to.bricks.push_back(brick);
    }
    to.cellCount += (from.cellCount + 1) / 2 * 2;  // two cells share a word
}

/// The room's bake, if it is the one of that room.
const Bake* bakeOfRoom(const Level& level, const Bake& bake, size_t index) {
    const AreaMap& map = *level.movingRooms[index].level->areas;
    const Bake* own = index < bake.movingRooms.size() ? bake.movingRooms[index].bake.get() : nullptr;
    return own && own->areas->names() == map.names() && own->areas->portals().size() == map.portals().size() &&
                   own->areas->doors() == map.doors()
               ? own
               : nullptr;
}

}  // namespace

RidingCells::RidingCells(const Level& level, const Bake& bake) : joined_{bake}, rooms_(level.movingRooms.size()) {
    const size_t ownAreas = level.areas->names().size();
    const size_t moreAreas = countAllAreas(level) - ownAreas;
    size_t allBricks = bake.layout->bricks.size();
    for (size_t i = 0; i < rooms_.size(); ++i)
        if (const Bake* own = bakeOfRoom(level, bake, i)) allBricks += own->layout->bricks.size();

    CellLayout layout{.grids = bake.layout->grids, .portals = bake.layout->portals};
    for (LsaoGrid& grid : layout.grids) grid.coarser += grid.coarser >= int(ownAreas) ? int(moreAreas) : 0;
    layout.grids.insert(layout.grids.begin() + ptrdiff_t(ownAreas), moreAreas, {.cellSize = 1, .coarser = -1});
    addBricks(layout, *bake.layout, allBricks);
    const uint firstRidingCell = layout.cellCount;
    for (size_t i = 0; i < rooms_.size(); ++i) {
        layout.portals.resize(layout.portals.size() + level.movingRooms[i].level->areas->portals().size());
        const Bake* own = bakeOfRoom(level, bake, i);
        if (!own) continue;
        rooms_[i] = {std::make_unique<DoorState>(*own), uint(layout.bricks.size()), layout.cellCount};
        addBricks(layout, *own->layout, allBricks);
    }

    joined_.cellWords.resize(cellWordCount(layout.cellCount));
    for (const uint index : {kLsaoLampLayer, kLsaoSunLayer}) {
        // Any colour but 0 keeps a brick's place in the layer.
        std::vector<uint> colors = unpackLayer(*bake.layout, bake.layer(index));
        colors.resize(size_t{6} * firstRidingCell);
        colors.resize(size_t{6} * layout.cellCount, 1);
        auto layer = std::make_shared<ColorLayer>(bake.layer(index));
        layer->words = packLayer(layout, colors);
        joined_.layers.at(index) = std::move(layer);
    }
    joined_.layout = std::make_shared<CellLayout>(std::move(layout));
}

void RidingCells::addFrames(const Room& room, const Ride& ride, std::vector<Patch>& patches) const {
    const auto moved = [&](auto item) {
        for (vec4* axis : {&item.axisX, &item.axisY, &item.axisZ}) *axis = *axis * ride.restFromWorld;
        return item;
    };
    const AreaMap& map = *ride.room->level->areas;
    std::vector<LsaoPortal> portals;
    for (size_t p = 0; p < map.portals().size(); ++p) {
        LsaoPortal& portal = portals.emplace_back(
            moved(room.doors ? room.doors->bake().layout->portals[p] : blendingOf(map.portals()[p])));
        portal.back = uint(ride.outerOf(AreaId(portal.back)));
        portal.front = uint(ride.outerOf(AreaId(portal.front)));
    }
    patches.push_back(patchOf(DoorTable::Portals, ride.room->firstPortal, portals));
    std::vector<LsaoGrid> grids;
    for (size_t area = 1; room.doors && area < map.names().size(); ++area) {
        LsaoGrid& grid = grids.emplace_back(moved(room.doors->bake().layout->grids[area]));
        grid.bricks.w += int(room.firstBrick);
        grid.coarser = -1;
    }
    patches.push_back(patchOf({}, ride.room->firstArea, grids));
}

void RidingCells::addCells(const Room& room, const OuterLight& light, std::vector<Patch>& patches) const {
    const Bake& own = room.doors->bake();
    const CellSampler cells = own.sampler();
    std::vector<uint8_t> ambient(sizeof(uint) * cellWordCount(own.layout->cellCount));
    std::array<std::vector<uint>, 2> colors;
    std::optional<size_t> firstBrick;  // that has cells
    for (size_t b = 0; b < own.layout->bricks.size(); ++b) {
        const LsaoBrick& brick = own.layout->bricks[b];
        const std::span<const uint> lamps = colorsOfBrick(*own.layout, own.layer(kLsaoLampLayer), b);
        if (!firstBrick && cellCountOf(brick) > 0) firstBrick = room.firstBrick + b;
        for (size_t i = 0; i < cellCountOf(brick); ++i) {
            const std::array<float, 6> faces = cells.faces(brick.firstCell + uint(i));
            for (size_t face = 0; face < 6; ++face) {
                ambient[6 * (brick.firstCell + i) + face] = encodeAmbient(faces[face] * light.ambient);
                const vec3 ownLamps = lamps.empty() ? vec3{0} : lsaoDecodeColor(lamps[6 * i + face]);
                colors[kLsaoLampLayer].push_back(encodeColor(ownLamps + faces[face] * light.layers[kLsaoLampLayer]));
                colors[kLsaoSunLayer].push_back(encodeColor(faces[face] * light.layers[kLsaoSunLayer]));
            }
        }
    }
    patches.push_back(patchOf(DoorTable::Cells, kAmbientCellBytes * room.firstCell, ambient));
    for (const auto& [index, table] :
         {std::pair{kLsaoLampLayer, DoorTable::LampLayer}, {kLsaoSunLayer, DoorTable::SunLayer}})
        if (const ColorLayer& layer = joined_.layer(index); firstBrick)
            patches.push_back(patchOf(table,
                                      colorsOfBrick(*joined_.layout, layer, *firstBrick).data() - layer.words.data(),
                                      colors.at(index)));
}

void RidingCells::setLamps(const LampFactors& factors) {
    for (Room& room : rooms_) {
        if (room.doors) room.doors->setLamps(factors);
        room.light.reset();
    }
}

std::vector<RidingCells::Patch> RidingCells::ride(const std::vector<Ride>& rides, const Bake& outer) {
    std::vector<Patch> patches;
    for (size_t i = 0; i < rooms_.size(); ++i) {
        Room& room = rooms_[i];
        const bool hasOtherDoors = room.doors && room.doors->set(rides[i].doors);
        if (std::exchange(room.ride, rides[i]) != rides[i]) addFrames(room, rides[i], patches);
        const OuterLight light = lightRound(rides[i], outer);
        if ((std::exchange(room.light, light) != light || hasOtherDoors) && room.doors) addCells(room, light, patches);
    }
    std::erase_if(patches, [](const Patch& patch) { return patch.bytes.empty(); });
    return patches;
}

}  // namespace lt
