#pragma once

#include "viewer/overlays/debug_draw.h"

// What the handles of volumes and of lamps share.
namespace lt::viewer {

constexpr std::array<ImU32, 3> kAxisColors{IM_COL32(245, 85, 85, 255), IM_COL32(120, 220, 90, 255),
                                           IM_COL32(90, 150, 255, 255)};

/// How far along the line from `point` the pointer's ray passes nearest to it; 0 if the two run together.
float pointerAlong(const Picture& picture, vec3 point, vec3 axis);
/// In centimetres, or with Ctrl held in steps of ten.
float inSteps(float metres);

/// Gives a handle its place in the widget map.
void noteHandle(const std::string& name, vec3 point, const DebugDraw& draw);

/// The part of an arrow that can be taken hold of. It has one size on the screen; nothing if it is behind the camera.
std::optional<Segment> arrowFrom(vec3 point, vec3 axis, const DebugDraw& draw);
void drawArrow(vec3 from, vec3 tip, ImU32 color, const Picture& picture, DebugDraw& draw);

}  // namespace lt::viewer
