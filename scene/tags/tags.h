#pragma once

#include <string>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

enum class VolumeKind { Area, Portal, SceneBox };

/// By VolumeKind.
constexpr std::array<const char*, 3> kVolumeExtensions{"LT_vis_area", "LT_portal", "LT_scene_box"};
constexpr std::array<const char*, 3> kVolumeKindNames{"area", "portal", "scene box"};
constexpr std::array<const char*, 3> kVolumePrefixes{"VIS_", "PORTAL_", "SCENEBOX_"};

enum class Role { Static, Dynamic, Character, Ignore, Sky };

/// A tagged shape, as it was drawn. Its triangles need not be closed or wound outward.
struct Volume {
    static constexpr float kMinTriangleArea = 1e-10f;  ///< a smaller one has no normal to trust

    std::string name;
    std::string node;  ///< for messages
    std::vector<Triangle> triangles;
    bool inferred = false;  ///< inference made it, and no person has changed it since

    /// Where it came from, for an editor.
    int sideIndex = -1;  ///< among the side file's volumes; otherwise it is the scene's own
    mat4 worldFromShape{1};
    int nodeIndex = -1;
    bool isNamed = false;         ///< its node's name makes it a volume, and no extension has a say in it
    bool hidesMesh = false;       ///< without its tag, its shape would be drawn and baked
    bool isBox = false;           ///< its tag has a `box`
    std::vector<vec2> footprint;  ///< if its tag has one
};

struct AreaTag {
    Volume volume;
    std::optional<float> cellSize;
};

struct PortalTag {
    Volume volume;
    std::vector<std::string> joins;  ///< two names, or none
    bool open = true;
    bool door = false;
};

/// How a scene box makes the picture look.
struct Look {
    float exposure = 0;      ///< stops
    float farDistance = 30;  ///< metres
    float glare = 0;         ///< stops
    float bloom = 0;
    vec3 tint{1};
    float veil = 0;
    float haze = 0;        ///< optical depths a kilometre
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

/// Whether the name, with or without that suffix, fits a pattern with * ? and [], in any letter case.
bool matchesPattern(const std::string& name, const std::string& pattern);

}  // namespace lt
