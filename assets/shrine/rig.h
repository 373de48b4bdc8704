#pragma once

#include "assets/shrine/parts.h"

// The runner and the giant share one skeleton, which faces +z and is a person's size; the giant's is scaled up.
namespace lt::demos::shrine {

enum Joint { Hips, Chest, Head, Cloak, ArmL, ForearmL, ArmR, ForearmR, ThighL, ShinL, ThighR, ShinR, kJoints };

struct Rig {
    std::array<vec3, kJoints> rest;
    float scale;
};

/// Binds a shape, given about its joint, to that joint; its top follows the parent a little, so that it bends.
Shape bound(const Rig& rig, int joint, const Shape& part, float bend = 0);

/// Draws it on the skinned node.
void addGiantBody(GltfWriter& out, int node, const Rig& rig, const Stones& stones);

}  // namespace lt::demos::shrine
