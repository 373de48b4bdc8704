#pragma once

#include "base/json.h"
#include "scene/scene.h"

namespace lt {

/// The lamp as a light of KHR_lights_punctual, in a file where one unit is so many candela and so many metres.
Json lightOf(const Lamp& lamp, float candela, double metres);

/// A glTF node with the name and the transform of one that the side file has added.
Json nodeOf(const Node& added);

}  // namespace lt
