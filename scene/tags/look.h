#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/json.h"
#include "scene/tags/tags.h"

namespace lt {

class TagValues;

/// One of a look's numbers. It drives the tag's key, its range check, the blend and the viewer's slider.
struct LookKey {
    const char* name;
    float Look::* value;
    vec2 range;
    vec2 sliderRange;
    const char* label;
    const char* format;
    const char* help;
};

inline const std::array<LookKey, 8> kLookKeys{{
    {"exposure", &Look::exposure, {-20, 20}, {-16, 16}, "Exposure", "%+.1f stops", "Stops added to the whole picture."},
    {"glare",
     &Look::glare,
     {-20, 20},
     {-8, 12},
     "Glare",
     "%+.1f stops",
     "Stops added to the distant view, which washes it towards white."},
    {"farDistance",
     &Look::farDistance,
     {0, 100000},
     {0.5f, 2000},
     "Far distance",
     "%.1f m",
     "The depth in metres at which the distant view begins."},
    {"bloom",
     &Look::bloom,
     {0, 100},
     {0, 4},
     "Bloom",
     "%.2f",
     "How much the distant view glows over what is round it; 1 adds all of its blurred light."},
    {"veil",
     &Look::veil,
     {0, 100},
     {0, 2},
     "Veil",
     "%.2f",
     "How much of a wide, soft glow is added from all that is brighter than white."},
    {"haze",
     &Look::haze,
     {0, 1000},
     {0, 100},
     "Haze",
     "%.1f a km",
     "How thick the box's air is, in optical depths a kilometre. The sun makes shafts in it."},
    {"afterglow",
     &Look::afterglow,
     {0, 60},
     {0, 2},
     "Afterglow",
     "%.2f s",
     "The half-life of the bloom and the veil, in seconds."},
    {"transition",
     &Look::transition,
     {0, 60},
     {0, 8},
     "Transition",
     "%.2f s",
     "The seconds that it takes to blend to this look."},
}};
/// The one key that is a colour.
constexpr const char* kTintKey = "tint";

std::vector<std::string> lookKeyNames();
/// Throws InputError.
Look readLook(const TagValues& tag);
/// From JSON text with the keys of a look, as the clipboard holds one. Throws InputError.
Look parseLook(const std::string& text);
/// As a tag has them.
Json keysOf(const Look& look);
/// Linear in each key's own unit. The result has the transition of `b`.
Look mixLooks(const Look& a, const Look& b, float t);

}  // namespace lt
