#pragma once

#include <memory>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// One closed, outward-wound part of a volume. It may be concave. A copy costs next to nothing.
class Polyhedron {
public:
    /// A face as seen from a point.
    struct Face {
        vec3 normal;
        float height;  ///< of the point above the face's plane: negative inside
    };

    explicit Polyhedron(std::vector<Triangle> triangles);

    const std::vector<Triangle>& triangles() const { return faces_->triangles; }
    const Box& bounds() const { return bounds_; }
    float volume() const { return volume_; }
    bool isConvex() const { return !planes_.empty(); }
    bool contains(vec3 point) const;

    /// The face that bounds the point most tightly. Its height is a signed distance with mitred corners, so that
    /// `height <= d` is the shape with every face moved out by d.
    Face nearestFace(vec3 point) const;

    /// The normals of the faces that the point is outside of, or within `depth` inside of.
    std::vector<vec3> normalsNear(vec3 point, float depth) const;

    /// A point close to this one that is `depth` inside, or as deep as a thin shape allows.
    vec3 pointInside(vec3 point, float depth) const;

    /// With every face moved out by `margin`.
    Polyhedron grown(float margin) const;

private:
    struct Faces {
        std::vector<Triangle> triangles;
        std::vector<vec4> planes;  ///< only if it is convex
    };

    std::shared_ptr<const Faces> faces_;
    std::span<const vec4> planes_;
    Box bounds_;
    float volume_ = 0;
};

}  // namespace lt
