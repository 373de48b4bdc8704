#pragma once

#include <string>
#include <vector>

#include "lsao/geometry.h"

namespace lt {

enum class Role { Static, Dynamic, Character, Ignore };

/// A tagged shape, as it was drawn. Its triangles need not be closed or wound outward.
struct Volume {
    std::string name;
    std::string node;  ///< for messages
    std::vector<Triangle> triangles;
};

struct AreaTag {
    Volume volume;
    std::optional<float> cellSize;
};

struct PortalTag {
    Volume volume;
    std::vector<std::string> joins;  ///< two names, or none
    bool open = true;
};

/// How a scene box makes the picture look.
struct Look {
    float exposure = 0;      ///< stops
    float farDistance = 30;  ///< metres
    float glare = 0;         ///< stops
    float bloom = 0;
    vec3 tint{1};
    float afterglow = 0;   ///< a half-life, in seconds
    float transition = 1;  ///< seconds
};

struct SceneBox {
    Volume volume;
    float priority = 0;
    Look look;
};

/// The name without Blender's ".001".
std::string withoutCopySuffix(const std::string& name);

}  // namespace lt
