#pragma once

#include "base/settings.h"
#include "level/level.h"
#include "lsao/bake.h"

namespace lt {

/// One of the sweep's lists, as the GPU wrote it, and what the gather makes of it.
struct ListReading {
    struct Item {
        uvec2 words;      ///< a marker and a surface's entry, or a portal's two entries
        size_t position;  ///< in the list, from its head
        bool isPortal;
        bool isHidden;  ///< it faces hidden space, and has no area
        float along;    ///< metres from the chosen point
        bool facesBack;
        AreaId area;   ///< the marker's, or that outside the portal's face
        AreaId other;  ///< the portal's second area
        float brightness;
    };
    enum class Verdict { SameArea, ThroughPortals, NoRoute, NotFacing };
    /// Two surfaces that follow each other, or one and the sky.
    struct Pair {
        std::optional<size_t> first, second;  ///< items; nothing is the sky
        Verdict verdict;
        std::string reason;

        bool isAccepted() const { return verdict <= Verdict::ThroughPortals; }
    };

    vec3 point, direction;
    std::vector<Item> items;  ///< by depth
    std::vector<Pair> pairs;
};

/// Runs the sweep's own kernels for the one line, on this thread's OpenGL context. The bake gives the brightness.
ListReading readListAlong(const Level& level, const Bake& bake, const BakeSettings& settings, vec3 point,
                          vec3 direction);

}  // namespace lt
