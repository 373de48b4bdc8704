#pragma once

#include "assets/kit/textures.h"

// The shrine's hall lies along z, with its floor at y = 0 and its front at z = 0. The bridge runs on towards -z, over
// the canyon, to the plain where the giant walks.
namespace lt::demos::shrine {

using namespace kit;

constexpr float kPodiumFoot = -8;
constexpr float kBridgeEnd = -88;
constexpr float kLoopSeconds = 60;

struct Stones {
    int ashlar, paving, rock;
};

void addBuilding(GltfWriter& out, const Stones& stones);
void addLandscape(GltfWriter& out, const Stones& stones);
void addCast(GltfWriter& out, const Stones& stones);
void addTour(GltfWriter& out);

/// Where the runner's hips and the giant's are at a time.
vec3 runnerAt(float time);
vec3 giantAt(float time);

}  // namespace lt::demos::shrine
