#include "scene/seams.h"

#include <map>

#include "base/parallel.h"
#include "geometry/box_tree.h"
#include "geometry/union_find.h"

namespace lt {
namespace {

/// In metres. A corner that was put on another triangle's edge is off it by rounding.
constexpr float kSeamWidth = 2e-4f;

bool formSeam(const Segment& a, const Segment& b) {
    const bool isShorter = a.length() < b.length();
    const Segment& shorter = isShorter ? a : b;
    const Segment& longer = isShorter ? b : a;
    const vec3 along = normalize(longer.to - longer.from);
    const vec3 from = shorter.from - longer.from;
    const vec3 to = shorter.to - longer.from;
    const float overlap = std::min(dot(from, along), longer.length()) - std::max(dot(to, along), 0.0f);
    return overlap > kSeamWidth && length(cross(from, along)) < kSeamWidth && length(cross(to, along)) < kSeamWidth;
}

}  // namespace

// By the divergence theorem a closed surface has no net normal, and its first moment is its volume times the
// identity. Unlike counting edges, this also holds across T-junctions, which CAD exports are full of.
void measurePiece(Piece& piece, std::span<const Triangle> triangles) {
    const dvec3 anchor{triangles[piece.triangles[0]][0]};
    glm::dmat3 moment{0};
    dvec3 netNormal{0};
    double area = 0;
    for (const uint index : piece.triangles) {
        const Triangle& t = triangles[index];
        const dvec3 a = dvec3{t[0]} - anchor;
        const dvec3 b = dvec3{t[1]} - anchor;
        const dvec3 c = dvec3{t[2]} - anchor;
        const dvec3 areaNormal = cross(b - a, c - a) / 2.0;
        moment += outerProduct(areaNormal, (a + b + c) / 3.0);
        netNormal += areaNormal;
        area += length(areaNormal);
    }
    piece.signedVolume = (moment[0][0] + moment[1][1] + moment[2][2]) / 3;
    moment -= glm::dmat3{piece.signedVolume};
    const double size = std::abs(piece.signedVolume);
    piece.closed = size > 1e-5 * area && length(netNormal) < 1e-4 * area &&
                   length(moment[0]) + length(moment[1]) + length(moment[2]) < 1e-3 * size;
}

std::vector<Segment> findOpenEdges(std::span<const Triangle> triangles) {
    struct Use {
        std::pair<WeldKey, WeldKey> ends;
        int direction;  ///< 1 from the lower end, and -1 towards it
        Segment edge;
    };
    std::vector<Use> uses;
    uses.reserve(3 * triangles.size());
    for (const Triangle& t : triangles) {
        for (int i = 0; i < 3; ++i) {
            const Segment edge{t[i], t[(i + 1) % 3]};
            const WeldKey from = weldKey(edge.from);
            const WeldKey to = weldKey(edge.to);
            if (from != to) uses.push_back({std::minmax(from, to), from < to ? 1 : -1, edge});
        }
    }
    std::ranges::sort(uses, {}, &Use::ends);
    std::vector<Segment> open;
    for (size_t first = 0, end = 0; first < uses.size(); first = end) {
        int surplus = 0;
        for (; end < uses.size() && uses[end].ends == uses[first].ends; ++end) surplus += uses[end].direction;
        const Segment& edge = uses[first].edge;
        if (surplus != 0) open.push_back(surplus * uses[first].direction > 0 ? edge : Segment{edge.to, edge.from});
    }
    return open;
}

std::vector<std::vector<uint>> groupAtSeams(std::span<const std::vector<Segment>> openEdges) {
    std::vector<std::pair<uint, Segment>> edges;
    std::vector<Box> boxes;
    for (uint piece = 0; piece < openEdges.size(); ++piece) {
        for (const Segment& edge : openEdges[piece]) {
            edges.emplace_back(piece, edge);
            boxes.push_back(Box{min(edge.from, edge.to), max(edge.from, edge.to)}.grown(kSeamWidth));
        }
    }
    const BoxTree tree{boxes};
    const auto addSeams = [&](size_t i, std::vector<uvec2>& seams) {
        tree.forEach(boxes[i], [&](uint other) {
            if (edges[other].first < edges[i].first && formSeam(edges[i].second, edges[other].second))
                seams.emplace_back(edges[other].first, edges[i].first);
        });
    };
    UnionFind sets{openEdges.size()};
    for (const uvec2 seam : parallelCollect<uvec2>(edges.size(), 1024, addSeams)) sets.join(seam.x, seam.y);

    std::map<uint, std::vector<uint>> byRoot;
    for (uint piece = 0; piece < openEdges.size(); ++piece)
        if (!openEdges[piece].empty()) byRoot[sets.rootOf(piece)].push_back(piece);
    std::vector<std::vector<uint>> groups;
    for (auto& [root, group] : byRoot)
        if (group.size() > 1) groups.push_back(std::move(group));
    return groups;
}

}  // namespace lt
