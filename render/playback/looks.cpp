#include "render/playback/looks.h"

#include <bit>

#include "scene/pieces.h"

namespace lt {

SceneBoxes::SceneBoxes(const std::vector<SceneBox>& boxes) {
    std::vector<Box> bounds;
    for (const SceneBox& box : boxes) {
        Shape& shape = shapes_.emplace_back(Shape{partsOf(box.volume).parts, box.priority, 0});
        for (const Polyhedron& part : shape.parts) shape.capacity += part.volume();
        const mat3 axes = dominantFrame(box.volume.triangles);
        const Box own = boundsIn(axes, box.volume.triangles);
        shape.unitFromWorld =
            translate(scale(mat4{1}, 2.0f / max(own.size(), 1e-3f)), -own.centre()) * mat4{transpose(axes)};
        bounds.push_back(boundsOf(box.volume.triangles).grown(2 * kMargin));
    }
    tree_ = BoxTree{bounds};
}

int SceneBoxes::choose(vec3 point, int current) const {
    const auto rank = [&](int box) {
        return std::tuple{shapes_[box].priority, -shapes_[box].capacity * (box == current ? 0.999f : 1), -box};
    };
    int best = kNone;
    tree_.forEach({point, point}, [&](uint i) {
        const int box = int(i);
        const auto holds = [&](const Polyhedron& part) {
            return part.nearestFace(point).height <= (box == current ? kMargin : 0);
        };
        if ((best == kNone || rank(box) > rank(best)) && std::ranges::any_of(shapes_[box].parts, holds)) best = box;
    });
    return best;
}

}  // namespace lt
