#pragma once

#include "viewer/picture.h"

namespace lt::viewer {

/// Draws over the picture, in the level's space. What a surface hides is drawn faint.
class DebugDraw {
public:
    explicit DebugDraw(Picture& picture);
    DebugDraw(const DebugDraw&) = delete;
    DebugDraw& operator=(const DebugDraw&) = delete;
    ~DebugDraw() { list_.PopClipRect(); }

    /// Whether it is near enough to be more than clutter, and not cut away.
    bool isNear(const Box& box) const;
    bool isHidden(vec3 point) const;
    float depthOf(vec3 point) const { return glm::dot(point - camera_.position, camera_.forward()); }
    vec2 onScreen(vec3 point) const { return picture_.corner + vec2{camera_.project(point, picture_.size)}; }
    /// The length that a pixel of a plain display has at the point.
    float metresAPixel(vec3 point) const;

    void line(vec3 from, vec3 to, ImU32 color, float thickness = 1.5f, bool fades = true);
    void lines(std::span<const Segment> segments, ImU32 color, float thickness = 1.5f, bool fades = true);
    /// Its creases, and not the diagonals of its faces.
    void outline(const Polyhedron& shape, ImU32 color, float thickness = 1.5f);
    /// With a colour for each of its faces +X, -X, +Y, -Y, +Z and -Z.
    void cube(vec3 centre, const mat3& halfAxes, const std::array<ImU32, 6>& faces, ImU32 edge);
    void ring(vec3 point, ImU32 color, float radius);
    void disc(vec3 point, ImU32 color, float radius);
    /// One that would cover another is left out.
    void label(vec3 point, const std::string& text, ImU32 color, float below = 0);
    /// A label that says whether it was clicked.
    bool button(vec3 point, const std::string& text, ImU32 color, float below = 0);

    /// Whether the pointer is within `radius` of the segment, with nothing else being dragged.
    bool isHovered(vec3 from, vec3 to, float radius) const;
    /// Whether the left button has just gone down. Nothing else then gets the click.
    bool takesClick();

private:
    bool isPointerFree() const;
    /// Says whether the pointer is on it.
    bool write(vec3 point, const std::string& text, ImU32 color, float below, bool answers);

    Picture& picture_;
    const Camera& camera_;
    ImDrawList& list_;
    float unit_;
    std::vector<std::array<vec2, 2>> labels_;
};

}  // namespace lt::viewer
