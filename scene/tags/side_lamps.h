#pragma once

#include "scene/pose.h"
#include "scene/tags/side_file.h"

namespace lt {

/// In metres. A wider source is better made as an emissive surface.
constexpr float kMaxLampRadius = 2;

/// A lamp at rest, as the side file has it: in metres, and in the scene's own coordinates.
struct LampValues {
    Lamp::Kind kind = Lamp::Kind::Point;
    dvec3 position{0};
    vec3 direction{0, -1, 0};
    vec3 color{1};        ///< linear
    float intensity = 1;  ///< candela, or lux if it is directional
    float range = 0;
    vec2 cone{0.5f, 0.7f};  ///< in radians
    float radius = 0;
    bool castsShadow = true;
    std::string group = "lamps";

    bool operator==(const LampValues&) const = default;
};

LampValues valuesOf(const Scene& scene, const Lamp& lamp, const Pose& rest);
/// With all of the values but for its place and its group.
Lamp withValues(Lamp lamp, const LampValues& values);
/// Its index in Scene::lamps.
std::optional<size_t> findLamp(const Scene& scene, const std::string& name);

/// Names the scene's lamps, and applies the side file's "lamps" and "lampGroups". A lamp that is added, moved or aimed
/// gets a new node, after all others. Throws InputError.
void applySideLamps(Scene& scene, const SideFile& side);

// These edit the side file that the scene was tagged with.

/// Gives its name, which is the stem and a number.
std::string addLamp(SideFile& side, const Scene& scene, const std::string& stem, const LampValues& values);
/// It writes only what differs, so that the rest still follows the scene's next export.
void changeLamp(SideFile& side, const std::string& name, const LampValues& from, const LampValues& to);
void removeLamp(SideFile& side, const Lamp& lamp);

}  // namespace lt
