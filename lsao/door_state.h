#pragma once

#include "lsao/bake.h"

namespace lt {

/// The tables of lsao.glsl that doors and lamp groups change.
enum class DoorTable { Portals, Cells, LampLayer, SunLayer };

/// How open each door of a bake is, how bright each lamp group, and the light that goes with that. It has its own copy
/// of the tables that change.
class DoorState {
public:
    /// It starts with all doors open and all groups at 1, as a bake holds them.
    explicit DoorState(const Bake& bake);
    DoorState(const DoorState&) = delete;
    DoorState& operator=(const DoorState&) = delete;

    /// By door, from 0 for shut to 1.
    const std::vector<float>& fractions() const { return fractions_; }
    /// Both work out again only the bricks that the changed doors affect. The second says whether any had changed.
    void set(size_t door, float fraction);
    bool set(std::span<const float> fractions);

    /// By group, in the order of groupsOf().
    const std::vector<float>& lampFactors() const { return factors_; }
    /// As for the doors.
    void setLampGroup(size_t group, float factor);
    bool setLamps(const LampFactors& factors);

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
    static constexpr size_t kNoGroup = ~size_t{0};

    /// A part of a brick's light. Its weight is the product of its doors' fractions and its group's factor.
    struct Term {
        DoorSet doors;
        size_t group;
        const uint8_t* values;
    };
    /// A brick of one table that has terms.
    struct Target {
        uint brick;
        DoorTable table;
        std::vector<Term> terms;
        std::span<uint8_t> cells;
        bool isStale = false;
        bool hasChanged = false;
    };

    /// By brick.
    using BrickTerms = std::map<uint, std::vector<Term>>;

    void collectTerms(const DoorTerms& terms, size_t cellBytes, size_t group, BrickTerms& bricks) const;
    void addLampTargets();
    void addTargets(BrickTerms bricks, DoorTable table);
    void markStale(std::span<const uint> targets);
    /// Each says whether that is a change.
    bool mark(size_t door, float fraction);
    bool markGroup(size_t group, float factor);
    void sumStaleTargets();

    Bake source_;  ///< it keeps the terms alive
    Bake bake_;
    std::shared_ptr<CellLayout> layout_;
    std::array<std::shared_ptr<ColorLayer>, 2> layers_;
    std::vector<float> fractions_;
    std::vector<std::shared_ptr<const ColorLayer>> groups_;
    std::vector<float> factors_;
    std::vector<Target> targets_;
    std::vector<std::vector<uint>> targetsOfGroup_;
    std::vector<std::vector<uint>> targetsOf_;  ///< by door
    std::vector<uint> stale_, changed_;
    std::vector<bool> hasMoved_;  ///< by portal, since the last takeChanges()
};

/// The bake with its doors so open and its lamp groups so bright. It has no terms, so they change no more.
Bake withDoors(const Bake& bake, std::span<const float> fractions, const LampFactors& lamps = {});

}  // namespace lt
