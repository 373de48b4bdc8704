#pragma once

#include "lsao/bake.h"

namespace lt {

/// The tables of lsao.glsl that doors change.
enum class DoorTable { Portals, Cells, LampLayer, SunLayer };

/// How open each door of a bake is, and the light that goes with that. It has its own copy of the tables that change.
class DoorState {
public:
    /// It starts with all doors open, as a bake holds them.
    explicit DoorState(const Bake& bake);
    DoorState(const DoorState&) = delete;
    DoorState& operator=(const DoorState&) = delete;

    /// By door, from 0 for shut to 1.
    const std::vector<float>& fractions() const { return fractions_; }
    /// Both work out again only the bricks that the changed doors affect. The second says whether any had changed.
    void set(size_t door, float fraction);
    bool set(std::span<const float> fractions);

    /// With the light of this state. Its tables change in place.
    const Bake& bake() const { return bake_; }

    struct Change {
        DoorTable table;
        size_t offset;  ///< in bytes, as the size is
        size_t size;
    };
    /// What has changed since the last call, in order and with no overlap.
    std::vector<Change> takeChanges();
    std::span<const uint8_t> bytesOf(DoorTable table) const;

    /// Those that affect any of the bricks round a point of an area.
    std::vector<size_t> doorsAffecting(AreaId area, vec3 point) const;

private:
    /// A brick of one table that has terms.
    struct Target {
        uint brick;
        DoorTable table;
        std::span<const DoorSet> terms;
        const uint8_t* values;
        std::span<uint8_t> cells;
        bool isStale = false;
        bool hasChanged = false;
    };

    void addTargets(const DoorTerms& terms, DoorTable table);
    /// Says whether that is a change.
    bool mark(size_t door, float fraction);
    void sumStaleTargets();

    Bake source_;  ///< it keeps the terms alive
    Bake bake_;
    std::shared_ptr<CellLayout> layout_;
    std::array<std::shared_ptr<ColorLayer>, 2> layers_;
    std::vector<float> fractions_;
    std::vector<Target> targets_;
    std::vector<std::vector<uint>> targetsOf_;  ///< by door
    std::vector<uint> stale_, changed_;
    std::vector<bool> hasMoved_;  ///< by portal, since the last takeChanges()
};

/// The bake with its doors so open. It has no terms, so its doors move no more.
Bake withDoors(const Bake& bake, std::span<const float> fractions);

}  // namespace lt
