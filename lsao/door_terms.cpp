#include "lsao/door_terms.h"

namespace lt {

bool DoorSet::add(uint16_t door) {
    auto* const place = std::ranges::lower_bound(doors, door);
    if (place != doors.end() && *place == door) return true;
    if (doors.back() != kNone) return false;
    std::shift_right(place, doors.end(), 1);
    *place = door;
    return true;
}

bool DoorSet::add(const DoorSet& other) {
    return std::ranges::all_of(other, [&](uint16_t door) { return add(door); });
}

float DoorSet::weight(std::span<const float> fractions) const {
    float product = 1;
    for (const uint16_t door : *this) product *= fractions[door];
    return product;
}

bool DoorTerms::fits(const CellLayout& layout, size_t doorCount, size_t cellBytes) const {
    size_t termCount = 0;
    size_t valueCount = 0;
    for (const Brick& brick : bricks) {
        if (brick.index >= layout.bricks.size()) return false;
        termCount += brick.termCount;
        valueCount += cellBytes * brick.termCount * cellCountOf(layout.bricks[brick.index]);
    }
    return termCount == terms.size() && valueCount == values.size() &&
           std::ranges::all_of(terms, [&](const DoorSet& set) {
               return std::ranges::all_of(set, [&](uint16_t door) { return door < doorCount; });
           });
}

}  // namespace lt
