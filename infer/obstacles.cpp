#include "infer/obstacles.h"

#include <algorithm>

#include "base/parallel.h"
#include "scene/pieces.h"
#include "scene/pose.h"

namespace lt::infer {
namespace {

/// Twice a piece's capacity over its surface: a slab's thickness, or a third of a cube's side. No room is this thin.
constexpr double kThickestSolid = 0.4;

/// The middle of each instance and the place of each camera: what shows that a closed piece is lived in.
class Contents {
public:
    explicit Contents(const Level& level) : boxes_(level.scene->instances.size()) {
        for (const Surface& surface : level.surfaces) boxes_[surface.instance].add(surface.triangle.bounds());
        const Pose rest = restPose(*level.scene);
        for (size_t i = 0; i < boxes_.size(); ++i)
            if (boxes_[i].empty()) boxes_[i].add(vec3{rest.worldFromNode[level.scene->instances[i].node][3]});
        for (const SceneCamera& camera : level.scene->cameras)
            boxes_.emplace_back().add(vec3{rest.worldFromNode[camera.node][3]});
        tree_ = BoxTree{boxes_};
    }

    bool areIn(const std::vector<Triangle>& piece, uint instance) const {
        const Box bounds = boundsOf(piece).grown(0.01f);
        return tree_.any(bounds, [&](uint i) {
            return i != instance && bounds.contains(boxes_[i]) && !boxes_[i].grown(0.3f).contains(bounds) &&
                   windingNumber(piece, boxes_[i].centre()) > 0;
        });
    }

private:
    std::vector<Box> boxes_;
    BoxTree tree_;
};

enum class Reading : uint8_t { AsItIs, InsideOut, Hollow };

void readPieces(std::span<const Surface> surfaces, const Contents& contents, Reading* readings) {
    std::vector<Triangle> triangles;
    triangles.reserve(surfaces.size());
    for (const Surface& surface : surfaces) triangles.push_back(surface.triangle);
    for (const Piece& piece : findPieces(triangles)) {
        if (!piece.closed) continue;
        std::vector<Triangle> own;
        double area = 0;
        for (const uint t : piece.triangles) area += own.emplace_back(triangles[t]).area();
        const Surface& first = surfaces[piece.triangles[0]];
        const bool isThin = 2 * std::abs(piece.capacity) < kThickestSolid * area;
        const Reading reading = piece.capacity < 0 ? (isThin ? Reading::InsideOut : Reading::AsItIs)
                                : first.doubleSided && !isThin && contents.areIn(own, first.instance) ? Reading::Hollow
                                                                                                      : Reading::AsItIs;
        for (const uint t : piece.triangles) readings[t] = reading;
    }
}

Level obstaclesOf(const Level& level) {
    std::vector<size_t> starts;
    for (size_t s = 0; s < level.surfaces.size(); ++s)
        if (s == 0 || level.surfaces[s].instance != level.surfaces[s - 1].instance) starts.push_back(s);
    starts.push_back(level.surfaces.size());
    const Contents contents{level};
    std::vector<Reading> readings(level.surfaces.size());
    parallelFor(starts.size() - 1, [&](size_t i) {
        readPieces(std::span{level.surfaces}.subspan(starts[i], starts[i + 1] - starts[i]), contents,
                   &readings[starts[i]]);
    });

    Level result;
    const auto add = [&](const Triangle& t, uint kind, bool isGlass) {
        result.facets.push_back({t[0], uint(isGlass), t[1], 0, t[2], (isGlass ? kSheet : kind) << 24 | 255u << 16});
    };
    for (size_t f = 0; f < level.facets.size(); ++f) {
        const Facet& facet = level.facets[f];
        const Reading reading = readings[level.facetSurfaces[f]];
        const bool isLattice = !SideCodes::facetStops(facet.look, 230);  // a masked grille passes light, as glass does
        if (reading == Reading::InsideOut)
            add(triangleOf(facet).flipped(), kSolid, isLattice);
        else
            add(triangleOf(facet), reading == Reading::Hollow ? kSheet : SideCodes::facetKind(facet.look), isLattice);
    }
    for (const Surface& surface : level.surfaces)
        if (surface.kind == kClear && !surface.isDegenerate()) add(surface.triangle, kSheet, true);
    return result;
}

}  // namespace

Obstacles::Obstacles(const Level& level) : tracer_{obstaclesOf(level)} {
    std::vector<Box> boxes;
    boxes.reserve(facets().size());
    for (const Facet& facet : facets()) boxes.push_back(triangleOf(facet).bounds());
    tree_ = BoxTree{boxes};
}

}  // namespace lt::infer
