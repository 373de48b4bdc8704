#pragma once

#include <map>
#include <set>
#include "base/random.h"
#include "base/settings.h"
#include "level/trace/tracer.h"

namespace lt {

enum class ReferenceKind {
    Portal,    ///< the light rule, areas and portals included
    Physical,  ///< the geometry alone
};

struct Estimate {
    double sum = 0;
    double squares = 0;
    double paths = 0;

    void add(double value);
    void add(const Estimate& other);
    double mean() const { return paths > 0 ? sum / paths : 0; }
    double standardError() const;
};

/// Path-traces ambient at exact points, with no cells. Safe to use from many threads.
class Reference {
public:
    Reference(const Level& level, const Tracer& tracer, ReferenceKind kind, const BakeSettings& settings);

    /// For a point of a surface or of the air, and a unit normal. The same `stream` gives the same paths.
    Estimate estimate(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const;

    /// The same on all cores.
    Estimate estimateInParallel(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const;

    /// By portal, the fraction of the point's light that has come through it. Light may pass several.
    std::map<PortalId, float> portalFractions(vec3 point, vec3 normal, AreaId area, int paths) const;

private:
    /// A portal's opening, as a rectangle to aim paths at.
    struct Opening {
        vec3 centre;
        mat3 axes;
        vec2 halfSize;
    };
    struct Bounce {
        vec3 direction;
        float weight;
    };

    Bounce scatter(vec3 point, vec3 normal, AreaId area, Random& random) const;
    float tracePath(vec3 point, vec3 normal, AreaId area, Random& random, std::set<PortalId>* portals = nullptr) const;

    const Tracer& tracer_;
    ReferenceKind kind_;
    BakeSettings settings_;
    std::vector<std::vector<Opening>> openings_;  ///< by area
};

}  // namespace lt
