#pragma once

#include "lsao/area_map.h"
#include "scene/scene.h"
#include "scene/tags/look.h"

namespace lt {

/// Finds the scene box round a point.
class SceneBoxes {
public:
    static constexpr int kNone = -1;
    /// A box is kept until the point is this far outside it, so a walk along its edge does not flicker.
    static constexpr float kMargin = 0.2f;

    explicit SceneBoxes(const std::vector<SceneBox>& boxes);

    int choose(vec3 point, int current) const;
    /// Takes the box round a scene box's shape, along its own axes, to the cube from -1 to 1.
    const mat4& unitFromWorld(int box) const { return shapes_[box].unitFromWorld; }
    const std::vector<Polyhedron>& parts(int box) const { return shapes_[box].parts; }

private:
    struct Shape {
        std::vector<Polyhedron> parts;
        float priority;
        float capacity;
        mat4 unitFromWorld;
    };
    std::vector<Shape> shapes_;
    BoxTree tree_;
};

/// Blends linearly from wherever the look now is to the look of the place entered last.
class LookBlend {
public:
    void restart(const Look& from) {
        from_ = from;
        progress_ = 0;
    }
    void advance(const Look& target, float seconds) {
        progress_ = target.transition > 0 ? std::min(progress_ + seconds / target.transition, 1.0f) : 1;
    }
    Look towards(const Look& target) const { return progress_ < 1 ? mixLooks(from_, target, progress_) : target; }
    float progress() const { return progress_; }

private:
    Look from_;
    float progress_ = 1;
};

}  // namespace lt
