#pragma once

#include "level/level.h"

namespace lt {

/// The rooms whose floors are at about one height, seen from above. Its points are x and z.
struct Storey {
    struct Room {
        AreaId area;
        std::string name;
        std::vector<std::array<vec2, 3>> triangles;
        vec2 label{0};    ///< a point well inside it
        float width = 0;  ///< along x, through that point
    };

    float floor = 0;
    std::vector<Room> rooms;
    /// The level's surfaces, where a plane at chest height cuts them.
    std::vector<std::array<vec2, 2>> walls;
    vec2 min{0}, max{0};
};

/// From the lowest up. A room that reaches through several storeys is on each. A level with no rooms has one.
std::vector<Storey> floorPlanOf(const Level& level);

/// The storey on which to show a point of an area. The plan is not empty.
size_t storeyOf(const std::vector<Storey>& plan, const std::string& area, float height);

}  // namespace lt
