#include "scene/pieces.h"

#include <algorithm>
#include <map>

#include "geometry/union_find.h"
#include "scene/seams.h"

namespace lt {
namespace {

float turn(vec2 a, vec2 b, vec2 c) {
    return (b.y - a.y) * (c.x - a.x) - (b.x - a.x) * (c.y - a.y);  // positive if (x, z) triangle abc faces +y
}

bool crossesItself(const std::vector<vec2>& outline) {
    const auto at = [&](size_t i) { return outline[i % outline.size()]; };
    const auto straddles = [&](size_t i, size_t j) {
        return turn(at(i), at(i + 1), at(j)) * turn(at(i), at(i + 1), at(j + 1)) < -1e-9f;
    };
    for (size_t i = 0; i < outline.size(); ++i)
        for (size_t j = 0; j < i; ++j)
            if (straddles(i, j) && straddles(j, i)) return true;
    return false;
}

}  // namespace

std::vector<Piece> findPieces(std::span<const Triangle> triangles) {
    std::vector<std::pair<std::pair<WeldKey, WeldKey>, uint>> edges;
    edges.reserve(triangles.size() * 3);
    for (uint t = 0; t < triangles.size(); ++t) {
        const std::array keys{weldKey(triangles[t][0]), weldKey(triangles[t][1]), weldKey(triangles[t][2])};
        for (int i = 0; i < 3; ++i) edges.emplace_back(std::minmax(keys[i], keys[(i + 1) % 3]), t);
    }
    std::ranges::sort(edges);

    UnionFind sets{triangles.size()};
    for (size_t i = 1; i < edges.size(); ++i)
        if (edges[i].first == edges[i - 1].first) sets.join(edges[i - 1].second, edges[i].second);

    std::vector<Piece> pieces;
    std::vector<int> pieceOfRoot(triangles.size(), -1);
    for (uint t = 0; t < triangles.size(); ++t) {
        int& piece = pieceOfRoot[sets.rootOf(t)];
        if (piece < 0) {
            piece = int(pieces.size());
            pieces.emplace_back();
        }
        pieces[piece].triangles.push_back(t);
    }
    for (Piece& piece : pieces) measurePiece(piece, triangles);
    return pieces;
}

size_t countRims(std::span<const Triangle> triangles) {
    std::map<std::pair<WeldKey, WeldKey>, int> uses;
    for (const Triangle& t : triangles)
        for (int i = 0; i < 3; ++i) ++uses[std::minmax({weldKey(t[i]), weldKey(t[(i + 1) % 3])})];
    std::erase_if(uses, [](const auto& edge) { return edge.second > 1; });
    std::map<WeldKey, size_t> ends;
    const auto numberOf = [&](const WeldKey& end) { return ends.try_emplace(end, ends.size()).first->second; };
    UnionFind sets{2 * uses.size()};
    for (const auto& [edge, count] : uses) sets.join(numberOf(edge.first), numberOf(edge.second));
    return size_t(std::ranges::count_if(ends, [&](const auto& end) { return sets.rootOf(end.second) == end.second; }));
}

std::vector<bool> findDisagreeing(std::span<const Triangle> triangles) {
    struct Use {
        uint triangle;
        bool isForward;
    };
    std::map<std::pair<WeldKey, WeldKey>, std::vector<Use>> edges;
    for (uint t = 0; t < triangles.size(); ++t) {
        const std::array keys{weldKey(triangles[t][0]), weldKey(triangles[t][1]), weldKey(triangles[t][2])};
        for (int i = 0; i < 3; ++i)
            edges[std::minmax(keys[i], keys[(i + 1) % 3])].push_back({t, keys[i] < keys[(i + 1) % 3]});
    }
    // Neighbours agree if they run along their shared edge in opposite directions.
    std::vector<std::vector<std::pair<uint, bool>>> neighbours(triangles.size());
    for (const auto& [edge, uses] : edges)
        for (size_t i = 0; i < 2 && uses.size() == 2; ++i)
            neighbours[uses[i].triangle].emplace_back(uses[1 - i].triangle, uses[0].isForward == uses[1].isForward);

    std::vector<bool> flips(triangles.size());
    std::vector<bool> reached(triangles.size());
    for (uint first = 0; first < triangles.size(); ++first) {
        if (reached[first]) continue;
        reached[first] = true;
        for (std::vector<uint> open{first}; !open.empty();) {
            const uint t = open.back();
            open.pop_back();
            for (const auto& [other, disagrees] : neighbours[t]) {
                if (reached[other]) continue;
                reached[other] = true;
                flips[other] = flips[t] != disagrees;
                open.push_back(other);
            }
        }
    }
    return flips;
}

VolumeParts partsOf(const Volume& volume) {
    VolumeParts result;
    const auto addPart = [&](const Piece& piece) {
        std::vector<Triangle> own;
        own.reserve(piece.triangles.size());
        for (const uint t : piece.triangles)
            own.push_back(piece.signedVolume < 0 ? volume.triangles[t].flipped() : volume.triangles[t]);
        if (!piece.closed) {
            const mat3 frame = dominantFrame(own);
            const Box box = boundsIn(frame, own);
            if (minOf(box.size()) < 0.001f) return;
            result.hasHoles = true;
            own.clear();
            for (const Triangle& t : boxTriangles(box)) own.push_back({{frame * t[0], frame * t[1], frame * t[2]}});
        }
        result.parts.emplace_back(std::move(own));
    };
    // Open pieces may still close together, where they meet at T-junctions.
    Piece rest;
    for (const Piece& piece : findPieces(volume.triangles)) {
        if (piece.closed)
            addPart(piece);
        else
            rest.triangles.insert(rest.triangles.end(), piece.triangles.begin(), piece.triangles.end());
    }
    if (!rest.triangles.empty()) {
        measurePiece(rest, volume.triangles);
        addPart(rest);
    }
    return result;
}

mat3 dominantFrame(std::span<const vec3> areaNormals, float upright) {
    // Gather the normals by direction, either way round, and try the heaviest directions as axes.
    std::map<std::array<int, 3>, vec3> bins;
    for (vec3 normal : areaNormals) {
        if (!(length(normal) > 0)) continue;
        if (dot(normal, vec3{0.83f, 0.47f, 0.29f}) < 0) normal = -normal;
        const ivec3 bin{round(normalize(normal) * 40.0f)};
        bins.try_emplace({bin.x, bin.y, bin.z}, 0).first->second += normal;
    }
    std::vector<vec3> heaviest;
    heaviest.reserve(bins.size());
    for (const auto& [bin, sum] : bins) heaviest.push_back(sum);
    std::ranges::stable_sort(heaviest, std::greater{}, [](vec3 sum) { return length(sum); });
    heaviest.resize(std::min<size_t>(heaviest.size(), 32));

    mat3 best{1};
    float bestScore = 0;
    const auto consider = [&](const mat3& frame) {
        float score = 0;
        for (const vec3 sum : heaviest)
            if (maxOf(abs(normalize(sum) * frame)) > 0.9995f) score += length(sum);
        if (frame[1].y > 0.9999f) score *= upright;
        if (score <= bestScore * 1.001f) return;
        best = frame;
        bestScore = score;
    };
    const auto considerAbout = [&](vec3 y, vec3 other) {
        if (std::abs(dot(y, normalize(other))) > 0.9f) return;
        const vec3 z = normalize(cross(other, y));
        consider({cross(y, z), y, z});
    };
    for (const vec3 sum : heaviest) considerAbout({0, 1, 0}, sum);
    for (size_t i = 0; i < std::min<size_t>(heaviest.size(), 4); ++i) {
        for (const vec3 other : heaviest) considerAbout(normalize(heaviest[i]), other);
        consider(frameAround(normalize(heaviest[i])));
    }
    return best;
}

mat3 dominantFrame(std::span<const Triangle> triangles) {
    std::vector<vec3> normals;
    for (const Triangle& triangle : triangles) normals.push_back(triangle.doubleAreaNormal());
    return dominantFrame(normals);
}

Box boundsIn(const mat3& frame, std::span<const Triangle> triangles) {
    Box box;
    for (const Triangle& triangle : triangles)
        for (const vec3 corner : triangle.corners) box.add(corner * frame);
    return box;
}

std::vector<Triangle> extrude(std::span<const Triangle> cap, vec3 rise) {
    std::vector<Triangle> prism;
    std::map<std::pair<WeldKey, WeldKey>, std::pair<vec3, vec3>> rim;
    for (const Triangle& t : cap) {
        prism.push_back(t.flipped());
        prism.push_back({{t[0] + rise, t[1] + rise, t[2] + rise}});
        for (int i = 0; i < 3; ++i) {
            const vec3 a = t[i];
            const vec3 b = t[(i + 1) % 3];
            if (rim.erase({weldKey(b), weldKey(a)}) == 0) rim[{weldKey(a), weldKey(b)}] = {a, b};
        }
    }
    for (const auto& [key, edge] : rim) {
        const auto& [a, b] = edge;
        prism.push_back({{a, b, b + rise}});
        prism.push_back({{a, b + rise, a + rise}});
    }
    return prism;
}

std::vector<Triangle> fillOutline(std::vector<vec2> outline) {
    outline.erase(std::unique(outline.begin(), outline.end()), outline.end());
    if (outline.size() > 1 && outline.front() == outline.back()) outline.pop_back();
    if (crossesItself(outline)) return {};
    float facing = 0;
    for (size_t i = 2; i < outline.size(); ++i) facing += turn(outline[0], outline[i - 1], outline[i]);
    if (facing < 0) std::ranges::reverse(outline);

    std::vector<Triangle> cap;
    for (size_t i = 0, misses = 0; outline.size() >= 3 && misses < outline.size();) {  // clip ears
        const vec2 a = outline[(i + outline.size() - 1) % outline.size()];
        const vec2 b = outline[i];
        const vec2 c = outline[(i + 1) % outline.size()];
        const auto inside = [&](vec2 p) {
            return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
        };
        if (turn(a, b, c) > 0 && std::ranges::none_of(outline, inside)) {
            cap.push_back({{vec3{a.x, 0, a.y}, vec3{b.x, 0, b.y}, vec3{c.x, 0, c.y}}});
            outline.erase(outline.begin() + ptrdiff_t(i));
            misses = 0;
        } else {
            ++i;
            ++misses;
        }
        i %= outline.size();
    }
    return cap;
}

}  // namespace lt
