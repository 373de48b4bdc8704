#pragma once

#include "lsao/cells.h"

namespace lt {

/// The doors that some light has come through, by their numbers in AreaMap::doors().
struct DoorSet {
    static constexpr uint16_t kNone = 0xffff;

    /// In rising order, and then kNone. Light that has passed more doors is too faint to keep.
    std::array<uint16_t, 8> doors{kNone, kNone, kNone, kNone, kNone, kNone, kNone, kNone};

    auto begin() const { return doors.begin(); }
    auto end() const { return std::ranges::find(doors, kNone); }
    bool empty() const { return doors[0] == kNone; }
    size_t size() const { return size_t(end() - begin()); }
    bool includes(const DoorSet& other) const { return std::ranges::includes(*this, other); }
    /// Says whether there was room.
    bool add(uint16_t door);
    bool add(const DoorSet& other);
    /// How much of its light gets through, given how open each door is.
    float weight(std::span<const float> fractions) const;

    auto operator<=>(const DoorSet&) const = default;
};

/// The bytes of one cell in a term of the ambient, and of a colour layer.
constexpr size_t kAmbientCellBytes = 6;
constexpr size_t kColorCellBytes = 24;

/// The light of those bricks that doors affect, split by the doors that it has come through. Each part is a term. With
/// all doors open, a brick's terms add up to its cells.
struct DoorTerms {
    struct Brick {
        uint index;
        uint termCount;
    };

    std::vector<Brick> bricks;    ///< in rising order
    std::vector<DoorSet> terms;   ///< brick by brick
    std::vector<uint8_t> values;  ///< for each term, its brick's cells

    bool empty() const { return bricks.empty(); }
    size_t bytes() const { return bricks.size() * sizeof(Brick) + terms.size() * sizeof(DoorSet) + values.size(); }
    /// Whether its tables fit each other and the layout, so that DoorState cannot reach outside them.
    bool fits(const CellLayout& layout, size_t doorCount, size_t cellBytes) const;
};

}  // namespace lt
