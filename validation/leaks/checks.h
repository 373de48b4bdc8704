#pragma once

#include "base/settings.h"
#include "level/lights/daylight.h"
#include "level/lights/lamplight.h"
#include "validation/finding.h"
#include "validation/leaks/survey.h"

namespace lt {

/// A symptom this near to a fault is put down to it. It spans a thick wall and a volume's growth.
constexpr float kNearCause = 0.5f;

/// What each leak check is given. They run in the order of causes, and each leaves alone what an earlier one explains.
struct LeakSearch {
    const Tracer& tracer;
    const Level& level;
    const AreaMap& map;
    const Bake& bake;
    const Lamplight& lamplight;
    const Settings& settings;
    const Survey& survey;
    const Progress& progress;
    const std::vector<Finding>& earlier;  ///< what the checks before this one have found
    /// `bake` and `tracer` have the doors shut. This is the bake in which they still move.
    const Bake& withTerms;

    std::string nodeOfInstance(InstanceId instance) const {
        return level.scene->nodeName(level.scene->instances[instance].node);
    }
    std::string nodeOfSurface(SurfaceId surface) const {
        return nodeOfInstance(level.geometry->surfaces[surface].instance);
    }
    const Surface& surfaceHit(const Hit& hit) const { return level.geometry->surfaceOf(hit.facet); }
    std::string nodeHit(const Hit& hit) const { return nodeOfSurface(level.geometry->facetSurfaces[hit.facet]); }

    /// The same for copies of a mesh, also where an exporter has written each copy out.
    std::string shapeOfInstance(InstanceId instance) const;

    /// Whether a finding of one of the kinds lies within `margin` of the point.
    bool isExplained(vec3 point, float margin, std::initializer_list<FindingKind> kinds) const {
        return std::ranges::any_of(earlier, [&](const Finding& f) {
            return std::ranges::count(kinds, f.kind) > 0 && f.bounds.grown(margin).contains(point);
        });
    }

    /// The mean of a room's skylight by day and its lamplight, on the scale of the ambient.
    float lightIn(AreaId room) const { return survey.room(room).ambient + lamplight.meanIn(room) / kDaySky; }

    /// The least added light that a player would notice where there is `light`.
    float noticeableOver(float light) const {
        return std::max(settings.validate.minAmbient, light * (std::exp2(settings.validate.crackStops) - 1));
    }

    /// How many stops apart two ambients are, where all under validate.minAmbient is equally dark.
    float stopsBetween(float a, float b) const {
        return std::abs(
            std::log2(std::max(a, settings.validate.minAmbient) / std::max(b, settings.validate.minAmbient)));
    }
};

std::vector<Finding> findBadVolumes(const LeakSearch& search);
std::vector<Finding> findIntrusions(const LeakSearch& search);
std::vector<Finding> findFlippedFaces(const LeakSearch& search);
std::vector<Finding> findBadPortals(const LeakSearch& search);
/// Missing portals, cracks, and portals that cover only part of their opening.
std::vector<Finding> findHoles(const LeakSearch& search);
/// Surfaces whose node forces another area on them than the one that they face.
std::vector<Finding> findWrongAreas(const LeakSearch& search);
std::vector<Finding> findThinWalls(const LeakSearch& search);
/// Cracks round the leaves of shut doors.
std::vector<Finding> findDoorGaps(const LeakSearch& search);
/// Buried lamps, and those that would shine through a wall with no shadow. All are warnings.
std::vector<Finding> findLampFaults(const LeakSearch& search);

/// Finding::onScreen for a fault that changes all of a room's light. From one stop on, nobody could miss it.
inline float onScreenForStops(float stops) {
    return std::min(stops, 1.0f);
}

/// Finding::onScreen for a patch that is seen from a step or two away, in a view of about 2 steradians.
inline float onScreenForArea(float squareMetres) {
    return std::min(squareMetres / 8, 1.0f);
}

/// Those that are not empty.
std::vector<Finding> presentOf(std::vector<std::optional<Finding>> findings);

/// The names that come up most often, at most six.
std::vector<std::string> commonestNames(const std::vector<std::string>& names);

}  // namespace lt
