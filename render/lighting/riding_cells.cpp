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
                   own->areas->doors() == withOpeningsAsDoors(*level.movingRooms[index].level).areas->doors()
               ? own
               : nullptr;
}

}  // namespace

RidingCells::RidingCells(const Level& level, const Bake& bake)
    : tracer_{level}, joined_{bake}, rooms_(level.movingRooms.size()) {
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
        Bake unlit = *own;
        unlit.layers[kLsaoLampLayer] = nullptr;
        for (const PortalId portal : openingsOf(*own->areas))
            rooms_[i].openings.push_back({portal, std::make_unique<DoorState>(unlit)});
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

void RidingCells::addCells(const Room& room, std::vector<Patch>& patches) const {
    const Bake& own = room.doors->bake();
    const CellLayout& layout = *own.layout;
    const size_t faces = size_t{6} * layout.cellCount;
    std::vector<float> greys(faces);
    std::array<std::vector<vec3>, 2> sums{std::vector<vec3>(faces), std::vector<vec3>(faces)};
    const auto addLayer = [&](const Bake& from, uint layer, vec3 factor) {
        if (factor == vec3{0}) return;
        const std::vector<uint> words = unpackLayer(layout, from.layer(layer));
        for (size_t i = 0; i < faces; ++i) sums.at(layer)[i] += lsaoDecodeColor(words[i]) * factor;
    };
    addLayer(own, kLsaoLampLayer, vec3{1});
    for (const Opening& opening : room.openings) {
        const OuterLight light = opening.light.value_or(OuterLight{});
        const CellSampler cells = opening.alone->bake().sampler();
        const std::span<const uint8_t> codes = opening.alone->bytesOf(DoorTable::Cells);
        for (size_t i = 0; i < faces; ++i) {
            const float through = cells.lsaoDecode(codes[i]);
            greys[i] += through * light.ambient;
            for (const uint layer : {kLsaoLampLayer, kLsaoSunLayer})
                sums.at(layer)[i] += through * light.layers.at(layer);
        }
        addLayer(opening.alone->bake(), kLsaoSunLayer, light.sun);
    }

    std::vector<uint8_t> ambient(sizeof(uint) * cellWordCount(layout.cellCount));
    std::ranges::transform(greys, ambient.begin(), encodeAmbient);
    std::array<std::vector<uint>, 2> colors{std::vector<uint>(faces), std::vector<uint>(faces)};
    for (const uint layer : {kLsaoLampLayer, kLsaoSunLayer})
        std::ranges::transform(sums.at(layer), colors.at(layer).begin(), encodeColor);
    const auto filled =
        std::ranges::find_if(layout.bricks, [](const LsaoBrick& brick) { return cellCountOf(brick) > 0; });
    if (filled == layout.bricks.end()) return;
    const size_t firstBrick = room.firstBrick + size_t(filled - layout.bricks.begin());
    patches.push_back(patchOf(DoorTable::Cells, kAmbientCellBytes * room.firstCell, ambient));
    for (const auto& [index, table] :
         {std::pair{kLsaoLampLayer, DoorTable::LampLayer}, {kLsaoSunLayer, DoorTable::SunLayer}}) {
        const ColorLayer& layer = joined_.layer(index);
        patches.push_back(patchOf(table, colorsOfBrick(*joined_.layout, layer, firstBrick).data() - layer.words.data(),
                                  colors.at(index)));
    }
}

void RidingCells::setLamps(const LampFactors& factors) {
    for (Room& room : rooms_) {
        if (room.doors) room.doors->setLamps(factors);
        room.isStale = true;
    }
}

std::vector<RidingCells::Patch> RidingCells::ride(const std::vector<Ride>& rides, const Bake& outer,
                                                  const std::vector<float>& doors, const Daylight& day) {
    std::vector<Patch> patches;
    const CellSampler cells = outer.sampler();
    const Tracer tracer = tracer_.withDoors(doors);
    const vec3 sun = Daylight::holdsSkyImage(outer.layer(kLsaoSunLayer)) ? day.layerSun().color : vec3{1};
    for (size_t i = 0; i < rooms_.size(); ++i) {
        Room& room = rooms_[i];
        const Ride& ride = rides[i];
        room.isStale |= room.doors && room.doors->set(bakedDoorsOf(ride));
        if (std::exchange(room.ride, ride) != ride) addFrames(room, ride, patches);
        for (Opening& opening : room.openings) {
            opening.alone->set(bakedDoorsOf(ride, opening.portal));
            const auto [middle, outward] = placeOpening(ride, opening.portal);
            const Place place = outer.areas->placeAt(middle);
            const float kept =
                sunKeptInTurn(dot(room.doors->bake().layer(kLsaoSunLayer).toSun, ride.turnToRest(day.toSun)));
            const OuterLight light{cells.ambient(place, middle, outward),
                                   {cells.layerLight(kLsaoLampLayer, place, middle, outward),
                                    cells.layerLight(kLsaoSunLayer, place, middle, outward)},
                                   sun * kept * sunOnOpening(tracer, day, ride, opening.portal)};
            room.isStale |= std::exchange(opening.light, light) != light;
        }
        if (std::exchange(room.isStale, false) && room.doors) addCells(room, patches);
    }
    std::erase_if(patches, [](const Patch& patch) { return patch.bytes.empty(); });
    return patches;
}

}  // namespace lt
