#pragma once

#include "level/lights/light_reference.h"
#include "lsao/bake.h"

namespace lt {

/// A cell that a point reads.
struct CellReading {
    AreaId area;
    vec3 centre;
    mat3 axes;
    float size;
    std::array<float, 6> faces;
    float weight;
    float ambient;  ///< for the point's normal
};

/// Why a point of a surface is as bright as it is.
struct Explanation {
    vec3 point;
    vec3 normal;
    Place place;
    std::string node;
    float baked = 0;
    std::vector<CellReading> cells;  ///< heaviest first
    float skyWeight = 0;             ///< what is left for the open sky, beyond all cells

    Light light;  ///< from the bake; its direct parts come with the references

    /// The doors that matter here, each with the share of the baked light that it decides, largest first. That is what
    /// shutting it takes from the light with it open, while the others stay as they are.
    std::vector<std::pair<size_t, float>> doors;

    Estimate portalReference, physicalReference;
    LightEstimate portalLight, physicalLight;
    vec3 physicalDirect{0};
    /// The lamps that light it directly, by name, with the luminance of each, largest first.
    std::vector<std::pair<std::string, float>> lamps;
    /// Portals with the fraction of the light that has come through each, largest first.
    std::vector<std::pair<PortalId, float>> portals;
};

/// What the bake says of a point. With no `doors` given, all are open.
Explanation explainBake(const Bake& bake, vec3 point, vec3 normal, Place place, const RenderSettings& settings,
                        const std::optional<Sun>& sun, std::span<const float> doors = {},
                        const LampFactors& lamps = {});
/// Adds the direct light, the references and the portals.
void explainByTracing(Explanation& explanation, const Level& level, const Tracer& tracer, const Settings& settings,
                      int paths);

}  // namespace lt
