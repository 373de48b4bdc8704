#pragma once

#include "level/trace/tracer.h"
#include "level/zoning/grid_frame.h"
#include "lsao/bake.h"

namespace lt {

/// In Bake::settings, beside the settings: a hash of the screens at which its cells stop.
constexpr const char* kLedgesKey = "ledges";

/// The length in which the surroundings of a lit ledge are measured. Finer cells than this do not make them smaller.
inline float ledgeScaleFor(float cellSize) {
    constexpr float kMinScale = 0.5f;
    return std::max(cellSize, kMinScale);
}

/// By area, points of its bright emissive surfaces.
std::vector<std::vector<vec3>> findGlowPoints(const Level& level);
/// With those of its lamps.
std::vector<std::vector<vec3>> findSourcePoints(const Level& level);

/// Facets at which cells stop as they do at walls, and which light passes.
struct Screens {
    std::vector<Facet> facets;
    /// By facet, the way from it through its ledge. Where that meets a surface, the ledge itself is there and the
    /// screen is not, so the trough behind a lip stays open.
    std::vector<vec3> throughLedge;
};

/// They carry on the rim of each ledge that lies close to one of an area's `sources`.
Screens extendLedges(const Tracer& tracer, AreaId area, const GridFrame& frame, std::span<const vec3> sources);

/// By area, those that the level's lights give these cells.
std::vector<Screens> findScreens(const CellLayout& layout, const Tracer& tracer);

/// Of the screens that the level's lights give these cells; 0 if there are none.
uint64_t hashLedges(const CellLayout& layout, const Tracer& tracer);

/// Whether a bake's cells stop at the ledges that are lit now, if they stop at any.
bool fitsLedges(const Bake& bake, const Tracer& tracer);

}  // namespace lt
