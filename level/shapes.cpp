// A piece's winding tells whether it has an inside: exactly for a closed piece, and through the generalised winding
// number for an open one, such as a wall with no bottom face.
#include "level/shapes.h"

#include "base/random.h"
#include "geometry/groups.h"
#include "level/trace/sampling.h"
#include "scene/scene.h"

namespace lt {
namespace {

/// Twice a piece's volume over its surface is a slab's thickness, or a third of a cube's side. A closet of 1 x 1 x 2.4
/// m just exceeds this.
constexpr double kMaxSolidThickness = 0.4;
constexpr float kMinRoomHeight = 1.2f;

/// Just behind a face the winding number is 0.5 for a flat sheet and 1 for a closed solid.
constexpr float kMinEnclosure = 0.7f;
/// The thickest open piece that is taken for a solid. A tunnel that a person fits through is wider.
constexpr float kMaxOpenDepth = 0.8f;
/// An open piece that faces inward could also be the lining of a niche or a window, so more is asked of it.
constexpr float kMinInwardEnclosure = 0.85f;
constexpr float kMaxInwardDepth = 0.55f;
/// The faces of a larger object are not turned one by one.
constexpr size_t kMaxTurnedTriangles = 2000;

/// Whether nearly all of an open piece has a thin inside behind it, or with a `side` of -1, in front of it.
bool hasThinInside(const std::vector<Triangle>& piece, float side) {
    constexpr int kSamples = 24;
    constexpr int kMaxOpenSamples = 2;
    constexpr float kStepIn = 0.001f;
    const float maxDepth = side > 0 ? kMaxOpenDepth : kMaxInwardDepth;
    float area = 0;
    for (const Triangle& t : piece) area += t.area();

    int taken = 0;
    int open = 0;
    int deep = 0;
    float passed = 0;
    for (const Triangle& t : piece) {  // samples are spread evenly by area
        passed += t.area();
        const int weight = std::min(int(std::lround(passed / area * kSamples)), kSamples) - taken;
        if (weight <= 0) continue;
        taken += weight;
        const vec3 inward = -side * t.normal();
        const vec3 point = t.centre() + inward * kStepIn;
        if (side * generalisedWindingNumber(piece, point) < (side > 0 ? kMinEnclosure : kMinInwardEnclosure))
            open += weight;
        if (open > kMaxOpenSamples) return false;
        const auto isNear = [&](const Triangle& other) {
            const float depth = other.intersect(point, inward).value_or(-1);
            return depth > 0 && depth < maxDepth;
        };
        if (std::ranges::none_of(piece, isNear)) deep += weight;
    }
    return 2 * deep < kSamples;
}

/// The piece's faces agree, once those of `flips` are turned.
Solidity judge(const std::vector<Triangle>& triangles, const Piece& piece, const std::vector<bool>& flips) {
    constexpr size_t kMinOpenTriangles = 4;  // fewer enclose nothing
    const bool mustBeSmall = std::ranges::count(flips, true) > 0;
    const bool isInsideOut = piece.signedVolume < 0;
    const bool isSolid =
        piece.closed ? (!isInsideOut && !mustBeSmall) || isTooSmallForRoom(triangles, piece.signedVolume)
                     : triangles.size() >= kMinOpenTriangles && hasThinInside(triangles, isInsideOut ? -1.0f : 1.0f);
    // A tube that was made to face inward is the lining of a hole. A converter that mixes a piece up turns more of it.
    constexpr double kMaxOutwardOfLining = 0.1;
    std::array<double, 2> areas{};  // that face outward and inward
    for (size_t i = 0; i < triangles.size(); ++i) areas.at(flips[i] != isInsideOut) += triangles[i].area();
    if (!piece.closed && triangles.size() <= kMaxTurnedTriangles && areas[0] < kMaxOutwardOfLining * areas[1] &&
        countRims(triangles) > 1)
        return Solidity::Lining;
    if (!isSolid) return Solidity::NoSolid;
    return isInsideOut ? Solidity::InsideOut : Solidity::Solid;
}

}  // namespace

bool isTooSmallForRoom(std::span<const Triangle> piece, double signedVolume) {
    double area = 0;
    for (const Triangle& t : piece) area += t.area();
    return 2 * std::abs(signedVolume) < kMaxSolidThickness * area || boundsOf(piece).size().y < kMinRoomHeight;
}

Judgement judgeShape(Piece piece, std::vector<Triangle> own) {
    // Converters leave pieces with only some faces flipped. Those are judged as if their faces agreed.
    std::vector<bool> flips = piece.closed ? std::vector<bool>(own.size()) : findDisagreeing(own);
    if (std::ranges::count(flips, true) > 0) {
        for (size_t i = 0; i < own.size(); ++i)
            if (flips[i]) own[i] = own[i].flipped();
        piece = findPieces(own)[0];
        if (piece.signedVolume < 0) {
            for (Triangle& t : own) t = t.flipped();
            flips.flip();
        }
        piece.signedVolume = std::abs(piece.signedVolume);
    }
    const Solidity solidity = judge(own, piece, flips);
    return {std::move(flips), piece.closed, piece.signedVolume, solidity};
}

std::vector<uint> findShutInFaces(std::span<const Surface> surfaces, const std::vector<uint>& members) {
    constexpr int kRays = 12;
    constexpr int kPoints = 64;
    const auto isSuspect = [&](uint s) { return surfaces[s].kind == kOneSided; };
    if (members.size() > kMaxTurnedTriangles || std::ranges::none_of(members, isSuspect)) return {};
    std::vector<Triangle> triangles;
    triangles.reserve(members.size());
    for (const uint s : members) triangles.push_back(surfaces[s].triangle);
    const vec3 size = boundsIn(dominantFrame(triangles), triangles).size();
    if (minOf(size) > kMaxOpenDepth) return {};
    const TriangleSet object{std::move(triangles)};
    const auto isShutIn = [&](const Triangle& side) {
        const vec3 from = side.centre() + side.normal() * 0.0005f;
        Random random{1};
        for (int i = 0; i < kRays; ++i)
            if (!object.blocks(from,
                               from + (i == 0 ? side.normal() : randomDirection(side.normal(), random)) * length(size)))
                return false;
        // A wall's panel may have its middle under a box or a pipe, and show all round that.
        for (int i = 0; i < kPoints; ++i) {
            const vec3 point = side.at(spreadWeights(i, kPoints)) + side.normal() * 0.0005f;
            if (!object.blocks(point, point + side.normal() * length(size))) return false;
        }
        return true;
    };
    std::vector<uint> shutIn;
    for (const uint s : members)
        if (isSuspect(s) && isShutIn(surfaces[s].triangle) && !isShutIn(surfaces[s].triangle.flipped()))
            shutIn.push_back(s);
    return shutIn;
}

}  // namespace lt
