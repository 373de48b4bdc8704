#pragma once

#include "level/trace/tracer.h"
#include "render/views.h"
#include "validation/finding.h"

namespace lt {

struct Viewpoint {
    vec3 eye, target;
};

/// A place in the room from which as much of the fault as can be is in view, for a camera with a field of 1 radian.
Viewpoint viewpointOf(const Level& level, const Tracer& tracer, const Finding& finding);

/// The view that shows the fault however dark its room is.
inline View viewFor(const Finding& finding) {
    return finding.kind == FindingKind::FlippedFace ? View::BackFaces : View::WorkLight;
}

/// The edges of the finding's nodes, meshes and volumes alike. Namesakes that stand elsewhere are left out.
std::vector<Segment> outlineOfNodes(const Level& level, const Finding& finding);

/// A static instance's creases; or the box round it if they are many, and only those `near` a box if it is large too.
std::vector<Segment> outlineOf(const Level& level, InstanceId instance, const Box& near);

}  // namespace lt
