#pragma once

#include "level/level.h"

namespace lt {

/// Whether the instance moves, and has something that dims or tints direct light.
bool hasMovingPanes(const Scene& scene, const Instance& instance);
bool hasMovingPanes(const Scene& scene);

/// Direct light passes such a door wherever its leaves let it, and not by how open the door is.
bool isGlazed(const Scene& scene, const Leaves& leaves);

/// A triangle of something that moves, with what it lets through.
struct MovingPane {
    Triangle triangle;
    vec3 filter;
    size_t instance;
    uint fitting = 0;  ///< its number in Level::fittings, if it is part of one
    int joint = -1;    ///< the node that moves it
};

/// The panes of what moves. They are cut as those that stand still are, once, with the scene at rest. The bake ignores
/// them.
class MovingPanes {
public:
    /// The level must outlive it.
    explicit MovingPanes(const Level& level);

    std::vector<MovingPane> posed(const Pose& pose) const;
    /// Whether one of an instance's triangles is a face of a slab. They count through all its primitives.
    bool isBacked(size_t instance, size_t triangle) const;

private:
    const Level& level_;
    std::vector<size_t> instances_;           ///< those that have any
    std::unique_ptr<const Geometry> atRest_;  ///< of these alone; null if there are none
};

/// Traces direct light through the panes that move, and stops it at the rest of a glazed door. The walls of a moving
/// room are left to that room's own level.
class PosedPanes {
public:
    PosedPanes() = default;
    PosedPanes(const Level& level, const Pose& pose);

    /// What they let through of a lamp, to a point in the air.
    vec3 filter(const PlacedLamp& lamp, vec3 point) const;

private:
    std::vector<MovingPane> panes_;
    TriangleSet triangles_;
    Box bounds_;
};

}  // namespace lt
