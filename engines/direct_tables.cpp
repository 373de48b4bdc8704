#include "engines/direct_tables.h"

#include "base/parallel.h"
#include "level/lights/direct_light.h"
#include "level/lights/moving_panes.h"

namespace lt {
namespace {

constexpr int kShadowSide = 64;
/// Their shadows then take 32 MB.
constexpr size_t kMaxShadows = 2048;

struct TintedTriangle {
    Triangle triangle;
    vec3 filter;
};

/// Depth first, each box with the number of texels to skip if a ray misses it. A shader then needs no stack.
void addPaneTree(std::vector<vec4>& texels, std::span<TintedTriangle> panes) {
    constexpr float kSlack = 0.001f;  // a flat box must survive the rounding
    if (panes.empty()) return;
    Box box, centres;
    for (const TintedTriangle& pane : panes) {
        box.add(pane.triangle.bounds().grown(kSlack));
        centres.add(pane.triangle.centre());
    }
    const size_t first = texels.size();
    texels.insert(texels.end(), {vec4{box.min, 0}, vec4{box.max, panes.size() == 1 ? 1 : 0}});
    if (panes.size() == 1) {
        const auto& [t, filter] = panes[0];
        texels.insert(texels.end(), {vec4{t[0], filter.r}, vec4{t[1], filter.g}, vec4{t[2], filter.b}});
    } else {
        int axis = 0;
        while (axis < 2 && centres.size()[axis] < maxOf(centres.size())) ++axis;
        const size_t half = panes.size() / 2;
        std::ranges::nth_element(panes, panes.begin() + std::ptrdiff_t(half), {},
                                 [&](const TintedTriangle& pane) { return pane.triangle.centre()[axis]; });
        addPaneTree(texels, panes.first(half));
        addPaneTree(texels, panes.subspan(half));
    }
    texels[first].w = float(texels.size() - first);
}

void addPaneTrees(const Level& level, std::span<const Mover> movers, DirectTables& tables) {
    const Geometry& geometry = *level.geometry;
    std::vector<TintedTriangle> panes;
    for (size_t i = 0; i < geometry.panes.size(); ++i) {
        const Facet& pane = geometry.panes[i];
        if (geometry.scene->instances[geometry.surfaces[geometry.paneSurfaces[i]].instance].castsShadow)
            panes.push_back({{{pane.a, pane.b, pane.c}}, SideCodes::facetColor(geometry.paneColors[i])});
    }
    addPaneTree(tables.panes, panes);
    tables.treeEnds = {tables.panes.size()};
    const std::vector<MovingPane> moving = MovingPanes{level}.posed(restPose(*level.scene));
    for (const Mover& mover : movers) {
        panes.clear();
        for (const MovingPane& pane : moving)
            if (pane.fitting == 0 && mover.joints.contains(pane.joint)) panes.push_back({pane.triangle, pane.filter});
        addPaneTree(tables.panes, panes);
        tables.treeEnds.push_back(tables.panes.size());
    }
}

/// For a point of the square from -1 to 1, which is an unfolded octahedron with +Y in its middle.
vec3 octahedralDirection(vec2 at) {
    const float up = 1 - std::abs(at.x) - std::abs(at.y);
    if (up < 0) at = {std::copysign(1 - std::abs(at.y), at.x), std::copysign(1 - std::abs(at.x), at.y)};
    return normalize(vec3{at.x, up, at.y});
}

/// A texel has the distances at its four corners, so that one fetch gives a filtered shadow.
void bakeShadow(const DirectLight& direct, const PlacedLamp& lamp, std::span<uint> texels) {
    constexpr int kCorners = kShadowSide + 1;
    std::vector<uint> codes(size_t{kCorners} * kCorners, 255);
    for (int i = 0; i < kCorners * kCorners && lamp.castsShadow; ++i) {
        const vec2 at = vec2{ivec2{i % kCorners, i / kCorners}} * (2.0f / kShadowSide) - 1.0f;
        if (const Hit hit = direct.traceFrom(lamp, octahedralDirection(at), i); hit.kind != Hit::Kind::Sky)
            codes[i] = uint(std::clamp(std::ceil(20 * (std::log2(hit.distance) + 4)), 0.0f, 255.0f));
    }
    for (int i = 0; i < kShadowSide * kShadowSide; ++i) {
        const uint* low = &codes[i / kShadowSide * kCorners + i % kShadowSide];
        texels[i] = low[0] | low[1] << 8 | low[kCorners] << 16 | low[kCorners + 1] << 24;
    }
}

}  // namespace

DirectTables makeDirectTables(const Level& level, const Tracer& tracer, std::span<const Mover> movers) {
    constexpr size_t kTexels = size_t{kShadowSide} * kShadowSide;
    DirectTables tables;
    addPaneTrees(level, movers, tables);
    std::vector<const PlacedLamp*> lamps;
    for (const PlacedLamp& lamp : level.lamps) {
        const bool hasShadow = !lamp.isDirectional() && lamp.carrier < 0 && lamps.size() < kMaxShadows;
        tables.shadowRows.push_back(hasShadow ? int(lamps.size()) : -1);
        if (hasShadow) lamps.push_back(&lamp);
    }
    tables.shadows.resize(lamps.size() * kTexels);
    parallelFor(lamps.size(), [&](size_t i) {
        bakeShadow(DirectLight{tracer, false}, *lamps[i], std::span{tables.shadows}.subspan(i * kTexels, kTexels));
    });
    return tables;
}

}  // namespace lt
