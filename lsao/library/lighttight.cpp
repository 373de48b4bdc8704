#include "lsao/library/lighttight.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <glm/gtc/type_ptr.hpp>
#include <sstream>

#include "lsao/bake_file.h"
#include "lsao/door_state.h"

using namespace lt;

struct LighttightBake {
    explicit LighttightBake(Bake read)
        : stored{std::make_shared<Bake>(std::move(read))},
          first{stored->areas->doors().empty()
                    ? stored
                    : std::make_shared<Bake>(withDoors(*stored, stored->areas->firstOpenings()))},
          bricks{std::make_shared<std::vector<LsaoBrick>>(brickTableOf(*stored->layout))},
          bake{*first} {
        rooms = std::make_shared<std::deque<LighttightBake>>();
        for (const Bake::Room& room : stored->movingRooms) rooms->emplace_back(*room.bake);
    }
    LighttightBake(const LighttightBake& source, const DoorState& state)
        : stored{source.stored}, bricks{source.bricks}, rooms{source.rooms}, bake{state.bake()} {}

    std::shared_ptr<const Bake> stored, first;
    std::shared_ptr<const std::vector<LsaoBrick>> bricks;
    std::shared_ptr<std::deque<LighttightBake>> rooms;  ///< those that move
    const Bake& bake;                                   ///< the one that is read

    /// What is not a number lies far outside the level.
    vec3 local(const double* position) const {
        constexpr double kFar = 1e9;
        const dvec3 offset = glm::make_vec3(position) - bake.origin;
        return length(offset) < kFar ? offset : dvec3{kFar};
    }

    bool has(LighttightPlace place) const {
        return place.area < bake.areas->names().size() &&
               (place.portal == kNoPortal || place.portal < bake.layout->portals.size());
    }
};

struct LighttightDoors {
    explicit LighttightDoors(const LighttightBake& source) : state{*source.stored}, bake{source, state} {
        state.set(source.stored->areas->firstOpenings());
        state.takeChanges();
    }

    DoorState state;
    LighttightBake bake;
    std::vector<LighttightChange> changes;
};

namespace {

vec3 unit(const float* normal) {
    const dvec3 given = normal != nullptr ? dvec3{glm::make_vec3(normal)} : dvec3{0};
    return std::isnormal(length(given)) ? normalize(given) : dvec3{0};
}

LighttightBake* attempt(char* error, size_t errorSize, const auto& open) {
    try {
        return new LighttightBake{open()};
    } catch (const std::exception& failure) {
        if (error != nullptr) std::snprintf(error, errorSize, "%s", failure.what());
        return nullptr;
    }
}

}  // namespace

LighttightBake* lighttightOpen(const char* path, char* error, size_t errorSize) {
    return attempt(error, errorSize, [&] {
        // As UTF-8, whatever the code page of the program that has loaded us.
        const std::ifstream file{std::filesystem::path{reinterpret_cast<const char8_t*>(path)}, std::ios::binary};
        if (!file) throw BakeFileError{std::string{"cannot read it ("} + std::strerror(errno) + ")"};
        std::ostringstream bytes;
        bytes << file.rdbuf();
        return decodeBake(bytes.view());
    });
}

LighttightBake* lighttightOpenMemory(const void* bytes, size_t size, char* error, size_t errorSize) {
    return attempt(error, errorSize, [&] { return decodeBake({static_cast<const char*>(bytes), size}); });
}

void lighttightClose(LighttightBake* bake) {
    delete bake;
}

uint32_t lighttightAreaCount(const LighttightBake* bake) {
    return uint32_t(bake->bake.areas->names().size());
}

const char* lighttightAreaName(const LighttightBake* bake, uint32_t area) {
    return area < lighttightAreaCount(bake) ? bake->bake.areas->names()[area].c_str() : nullptr;
}

LighttightPlace lighttightPlace(const LighttightBake* bake, const double position[3], const float normal[3]) {
    const Place place = bake->bake.areas->placeBefore(bake->local(position), unit(normal));
    return {uint32_t(place.area), place.isHidden ? kLsaoHidden : uint32_t{place.portal}};
}

float lighttightAmbient(const LighttightBake* bake, LighttightPlace place, const double position[3],
                        const float normal[3]) {
    if (!bake->has(place)) return 0;
    return bake->bake.sampler().lsaoAmbient(place.area, place.portal, bake->local(position), unit(normal), 0);
}

void lighttightLight(const LighttightBake* bake, LighttightPlace place, const double position[3], const float normal[3],
                     const float skyColor[3], const float sunColor[3], float light[3]) {
    const auto colorOf = [](const float* given) { return given != nullptr ? glm::make_vec3(given) : vec3{0}; };
    vec3 sum{0};
    if (bake->has(place))
        sum = bake->bake.sampler().lsaoLight(place.area, place.portal, bake->local(position), unit(normal), 0,
                                             colorOf(skyColor), colorOf(sunColor));
    std::copy_n(value_ptr(sum), 3, light);
}

int lighttightSun(const LighttightBake* bake, float toSun[3]) {
    const auto& layer = bake->bake.layers[kLsaoSunLayer];
    if (layer) std::copy_n(value_ptr(layer->toSun), 3, toSun);
    return int(layer != nullptr);
}

void lighttightOrigin(const LighttightBake* bake, double origin[3]) {
    std::copy_n(value_ptr(bake->bake.origin), 3, origin);
}

const void* lighttightTable(const LighttightBake* bake, LighttightTable table, size_t* size) {
    const auto bytesOf = [&](const auto& items) -> const void* {
        *size = items.size() * sizeof items[0];
        return items.data();
    };
    const CellLayout& layout = *bake->bake.layout;
    return table == LIGHTTIGHT_GRIDS        ? bytesOf(layout.grids)
           : table == LIGHTTIGHT_BRICKS     ? bytesOf(*bake->bricks)
           : table == LIGHTTIGHT_PORTALS    ? bytesOf(layout.portals)
           : table == LIGHTTIGHT_LAMP_LAYER ? bytesOf(bake->bake.layer(kLsaoLampLayer).words)
           : table == LIGHTTIGHT_SUN_LAYER  ? bytesOf(bake->bake.layer(kLsaoSunLayer).words)
                                            : bytesOf(bake->bake.cellWords);
}

uint32_t lighttightDoorCount(const LighttightBake* bake) {
    return uint32_t(bake->bake.areas->doors().size());
}

const char* lighttightDoorName(const LighttightBake* bake, uint32_t door) {
    const AreaMap& map = *bake->bake.areas;
    return door < map.doors().size() ? map.portalOf(door).name.c_str() : nullptr;
}

uint32_t lighttightLampGroupCount(const LighttightBake* bake) {
    const auto& lamps = bake->stored->layers[kLsaoLampLayer];
    return lamps ? std::max(uint32_t(lamps->groups.size()), 1u) : 0;
}

const char* lighttightLampGroupName(const LighttightBake* bake, uint32_t group) {
    if (group >= lighttightLampGroupCount(bake)) return nullptr;
    const ColorLayer& lamps = bake->stored->layer(kLsaoLampLayer);
    return (lamps.groups.empty() ? lamps : *lamps.groups[group]).group.c_str();
}

LighttightDoors* lighttightNewDoors(const LighttightBake* bake) {
    try {
        return new LighttightDoors{*bake};
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

void lighttightFreeDoors(LighttightDoors* doors) {
    delete doors;
}

void lighttightSetDoor(LighttightDoors* doors, uint32_t door, float fraction) {
    if (door < doors->state.fractions().size()) doors->state.set(door, fraction);
}

float lighttightDoorFraction(const LighttightDoors* doors, uint32_t door) {
    return door < doors->state.fractions().size() ? doors->state.fractions()[door] : 0;
}

void lighttightSetLampGroup(LighttightDoors* doors, uint32_t group, float factor) {
    if (group < doors->state.lampFactors().size()) doors->state.setLampGroup(group, factor);
}

float lighttightLampGroupFactor(const LighttightDoors* doors, uint32_t group) {
    return group < doors->state.lampFactors().size() ? doors->state.lampFactors()[group] : 0;
}

const LighttightBake* lighttightDoorsBake(const LighttightDoors* doors) {
    return &doors->bake;
}

const LighttightChange* lighttightTakeChanges(LighttightDoors* doors, size_t* count) {
    doors->changes.clear();
    for (const DoorState::Change& change : doors->state.takeChanges())
        doors->changes.push_back({LighttightTable(LIGHTTIGHT_PORTALS + int(change.table)), change.offset, change.size});
    *count = doors->changes.size();
    return doors->changes.data();
}

uint32_t lighttightMovingRoomCount(const LighttightBake* bake) {
    return uint32_t(bake->rooms->size());
}

const char* lighttightMovingRoomName(const LighttightBake* bake, uint32_t room) {
    return room < bake->rooms->size() ? bake->stored->movingRooms[room].name.c_str() : nullptr;
}

const LighttightBake* lighttightMovingRoomBake(const LighttightBake* bake, uint32_t room) {
    return room < bake->rooms->size() ? &(*bake->rooms)[room] : nullptr;
}

int lighttightOpening(const LighttightBake* bake, uint32_t door, double middle[3], float outward[3]) {
    if (door >= lighttightDoorCount(bake)) return 0;
    const Portal& portal = bake->bake.areas->portalOf(door);
    if (std::min(portal.back, portal.front) != AreaId::Exterior) return 0;
    const dvec3 point = bake->bake.origin + dvec3{portal.toWorld({0, 0, portal.middle()})};
    const vec3 direction = portal.front == AreaId::Exterior ? portal.axes[2] : -portal.axes[2];
    std::copy_n(value_ptr(point), 3, middle);
    std::copy_n(value_ptr(direction), 3, outward);
    return 1;
}
