#pragma once

#include "base/settings.h"
#include "validation/finding.h"
#include "validation/leaks/air.h"

namespace lt {

/// What each leak check is given. They run in the order of causes, and each leaves alone what an earlier one explains.
struct LeakSearch {
    const Tracer& tracer;
    const Level& level;
    const AreaMap& map;
    const Bake& bake;
    const Settings& settings;
    const Air& air;
    const Progress& progress;
    std::vector<Finding> findings;

    std::string nodeOfSurface(uint surface) const {
        return level.scene->nodeName(level.scene->instances[level.surfaces[surface].instance].node);
    }
    std::string nodeSeen(const Sight& sight) const { return nodeOfSurface(level.facetSurfaces[sight.facet]); }

    /// Whether a finding of one of the kinds lies within `margin` of the point.
    bool isExplained(vec3 point, float margin, std::initializer_list<FindingKind> kinds) const {
        return std::ranges::any_of(findings, [&](const Finding& f) {
            return std::ranges::count(kinds, f.kind) > 0 && f.bounds.grown(margin).contains(point);
        });
    }

    /// How many stops apart two ambients are, where all under validate.minAmbient is equally dark.
    float stopsBetween(float a, float b) const {
        return std::abs(
            std::log2(std::max(a, settings.validate.minAmbient) / std::max(b, settings.validate.minAmbient)));
    }
};

void findBadVolumes(LeakSearch& search);
void findFlippedFaces(LeakSearch& search);
void findBadPortals(LeakSearch& search);
/// Missing portals, cracks, and portals that cover only part of their opening.
void findHoles(LeakSearch& search);
/// After the holes, whose unclaimed reveals are not faults of their own.
void findWrongAreas(LeakSearch& search);
void findThinWalls(LeakSearch& search);

/// The names that come up most often, at most six.
std::vector<std::string> commonestNames(const std::vector<std::string>& names);

}  // namespace lt
