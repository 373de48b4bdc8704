#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// The ground that is far from anything that stands on it. Light changes slowly there, so the coarse cells do. A small
/// level has none.
class OpenGround {
public:
    /// `patches` are all the exterior's.
    OpenGround(std::span<const Triangle> patches, const Geometry& geometry, float cellSize);

    /// Of some of the exterior's patches, the parts that need fine cells. That is right for those that have all the
    /// others within reach() among them.
    std::vector<Triangle> takenFrom(std::vector<Triangle> patches, const Level& level, const Tracer& tracer) const;
    /// How far in plan a patch can give others fine cells.
    float reach(const Level& level) const;

private:
    bool isHill(const Triangle& patch, const Tracer& tracer) const;

    float cellSize_;
    /// By Surface::piece, whether it is large enough for a hill. It is empty if the level has no open ground.
    std::vector<bool> isLarge_;
};

}  // namespace lt
