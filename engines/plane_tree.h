#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// Binary space partitions, which give a point a number in a few steps that a shader or a script can take.
/// A link is the index of a node, or else -1 less the number of a leaf.
struct PlaneTrees {
    struct Node {
        vec4 plane;
        int above;
        int below;
    };
    std::vector<Node> nodes;

    int numberAt(int link, vec3 point) const;
};

/// Adds the tree of a point's placeNumber(), and gives the link to its root. It follows AreaMap::placeAt in air, but
/// for some crannies within 10 cm of a volume's faces.
int addPlaceTree(PlaneTrees& trees, const Level& level, const Tracer& tracer);

/// The same for a tree that gives 1 within `margin` of the parts, and 0 elsewhere.
int addShapeTree(PlaneTrees& trees, const std::vector<Polyhedron>& parts, float margin);

}  // namespace lt
