// A piece is a run of triangles that hang together by their edges. Its winding tells whether it has an inside: exactly
// for a closed piece, and through the generalised winding number for an open one, such as a wall with no bottom face.
// Open pieces that close each other are one piece, whichever meshes they are in.
#include "level/solids.h"

#include <numeric>
#include <set>

#include "base/parallel.h"
#include "base/random.h"
#include "geometry/groups.h"
#include "level/trace/sampling.h"
#include "scene/pose.h"
#include "scene/seams.h"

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

/// Whether a closed piece is too thin or too low for a person to be in.
bool isTooSmallForRoom(std::span<const Triangle> piece, double signedVolume) {
    double area = 0;
    for (const Triangle& t : piece) area += t.area();
    return 2 * std::abs(signedVolume) < kMaxSolidThickness * area || boundsOf(piece).size().y < kMinRoomHeight;
}

/// The middle of each instance and the place of each camera: what shows that a closed piece is lived in.
class Contents {
public:
    Contents(const Scene& scene, std::span<const Surface> surfaces) : boxes_(scene.instances.size()) {
        for (const Surface& surface : surfaces) boxes_[surface.instance].add(surface.triangle.bounds());
        const Pose rest = restPose(scene);
        for (size_t i = 0; i < boxes_.size(); ++i)
            if (boxes_[i].empty()) boxes_[i].add(vec3{rest.worldFromNode[scene.instances[i].node][3]});
        for (const SceneCamera& camera : scene.cameras)
            boxes_.emplace_back().add(vec3{rest.worldFromNode[camera.node][3]});
        tree_ = BoxTree{boxes_};
    }

    /// `instances` are those that the piece is made of.
    bool areIn(const std::vector<Triangle>& piece, const std::set<uint>& instances) const {
        const Box bounds = boundsOf(piece).grown(0.01f);
        return tree_.any(bounds, [&](uint i) {
            return !instances.contains(i) && bounds.contains(boxes_[i]) && !boxes_[i].grown(0.3f).contains(bounds) &&
                   windingNumber(piece, boxes_[i].centre()) > 0;
        });
    }

private:
    std::vector<Box> boxes_;
    BoxTree tree_;
};

/// The largest part of each area volume.
class Rooms {
public:
    explicit Rooms(const std::vector<VolumeParts>& volumes) {
        std::vector<Box> boxes;
        for (const VolumeParts& volume : volumes)
            if (!volume.parts.empty())
                boxes.push_back(
                    parts_.emplace_back(&*std::ranges::max_element(volume.parts, {}, &Polyhedron::volume))->bounds());
        tree_ = BoxTree{boxes};
    }

    bool mostOfOneIsIn(const std::vector<Triangle>& piece, double signedVolume) const {
        return tree_.any(boundsOf(piece), [&](uint i) {
            const Polyhedron& part = *parts_[i];
            if (std::abs(signedVolume) < part.volume() / 2) return false;
            Random random{1};
            int lead = 0;
            for (int tries = 0, points = 0; tries < 2000 && points < 41; ++tries) {
                const vec3 point =
                    part.bounds().min + part.bounds().size() * vec3{random.unit(), random.unit(), random.unit()};
                if (!part.contains(point)) continue;
                ++points;
                lead += windingNumber(piece, point) * signedVolume > 0 ? 1 : -1;
            }
            return lead > 0;
        });
    }

private:
    std::vector<const Polyhedron*> parts_;
    BoxTree tree_;
};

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

enum class Verdict { NoSolid, Solid, InsideOut, Lining };

/// The piece's faces agree, once those of `flips` are turned.
Verdict judge(const std::vector<Triangle>& triangles, const Piece& piece, const std::vector<bool>& flips) {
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
        return Verdict::Lining;
    if (!isSolid) return Verdict::NoSolid;
    return isInsideOut ? Verdict::InsideOut : Verdict::Solid;
}

/// For what is left of an object that is too thin to hold a person, such as boxes that share faces and are wound every
/// way. A face whose front is shut in by the object, and whose back is not, is turned (after Takayama and others,
/// 2014).
void turnShutInFaces(const std::vector<Surface*>& surfaces) {
    constexpr int kRays = 12;
    constexpr int kPoints = 64;
    const auto isSuspect = [](const Surface* surface) { return surface->kind == kOneSided; };
    if (surfaces.size() > kMaxTurnedTriangles || std::ranges::none_of(surfaces, isSuspect)) return;
    std::vector<Triangle> triangles;
    triangles.reserve(surfaces.size());
    for (const Surface* surface : surfaces) triangles.push_back(surface->triangle);
    const vec3 size = boundsIn(dominantFrame(triangles), triangles).size();
    if (minOf(size) > kMaxOpenDepth) return;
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
    for (Surface* surface : surfaces) {
        if (!isSuspect(surface) || !isShutIn(surface->triangle) || isShutIn(surface->triangle.flipped())) continue;
        surface->triangle = surface->triangle.flipped();
        surface->isTurned = true;
    }
}

bool mayBeSolid(const Surface& surface) {
    return surface.stopsLight() && !surface.isCutOut;
}

/// A piece whose triangles are numbered as the level's surfaces are.
std::vector<Triangle> trianglesOf(const Piece& piece, std::span<const Surface> surfaces) {
    std::vector<Triangle> triangles;
    triangles.reserve(piece.triangles.size());
    for (const uint s : piece.triangles) triangles.push_back(surfaces[s].triangle);
    return triangles;
}

/// Of one instance, whose surfaces are numbered from `first`.
std::vector<Piece> piecesOfInstance(std::span<const Surface> surfaces, size_t first) {
    std::vector<uint> numbers;
    std::vector<Triangle> triangles;
    for (size_t s = 0; s < surfaces.size(); ++s) {
        if (!mayBeSolid(surfaces[s])) continue;
        numbers.push_back(uint(first + s));
        triangles.push_back(surfaces[s].triangle);
    }
    std::vector<Piece> pieces = findPieces(triangles);
    for (Piece& piece : pieces)
        for (uint& t : piece.triangles) t = numbers[t];
    return pieces;
}

/// A solid falls into open pieces when it is split by material or by place, or when a cut leaves T-junctions in it.
void joinAtSeams(std::vector<Piece>& pieces, std::span<const Surface> surfaces) {
    std::vector<std::vector<Segment>> openEdges(pieces.size());
    parallelFor(pieces.size(), [&](size_t p) {
        if (!pieces[p].closed) openEdges[p] = findOpenEdges(trianglesOf(pieces[p], surfaces));
    });
    const std::vector<std::vector<uint>> groups = groupAtSeams(openEdges);
    parallelFor(groups.size(), [&](size_t g) {
        Piece whole;
        for (const uint p : groups[g]) std::ranges::copy(pieces[p].triangles, std::back_inserter(whole.triangles));
        Piece measured{std::vector<uint>(whole.triangles.size())};
        std::iota(measured.triangles.begin(), measured.triangles.end(), 0);
        measurePiece(measured, trianglesOf(whole, surfaces));
        if (!measured.closed) return;
        for (const uint p : groups[g]) pieces[p] = {};
        pieces[groups[g][0]] = {std::move(whole.triangles), true, measured.signedVolume};
    });
    std::erase_if(pieces, [](const Piece& piece) { return piece.triangles.empty(); });
}

/// Marks the piece's surfaces if it is a solid, and adds it to `closed` if it is so.
Verdict markSolid(Piece piece, std::span<Surface> surfaces, const Rooms& rooms, const Contents& contents,
                  std::vector<Solids::ClosedPiece>& closed) {
    const std::vector<uint> members = piece.triangles;
    std::vector<Triangle> own = trianglesOf(piece, surfaces);
    // Converters leave pieces with only some faces flipped. Those are judged as if their faces agreed.
    std::vector<bool> flips = piece.closed ? std::vector<bool>(own.size()) : findDisagreeing(own);
    const auto flip = [&](size_t i) {
        own[i] = own[i].flipped();
        flips[i] = !flips[i];
    };
    const bool isMixed = std::ranges::count(flips, true) > 0;
    if (isMixed) {
        for (size_t i = 0; i < own.size(); ++i)
            if (flips[i]) own[i] = own[i].flipped();
        piece = findPieces(own)[0];
        for (size_t i = 0; i < own.size() && piece.signedVolume < 0; ++i) flip(i);
        piece.signedVolume = std::abs(piece.signedVolume);
    }
    std::set<uint> instances;
    for (const uint member : members) {
        surfaces[member].piece = SurfaceId(members[0]);
        instances.insert(surfaces[member].instance);
    }
    const bool holdsArea = piece.closed && rooms.mostOfOneIsIn(own, piece.signedVolume);
    const bool isLivedIn = piece.closed && surfaces[members[0]].doubleSided &&
                           !isTooSmallForRoom(own, piece.signedVolume) && contents.areIn(own, instances);
    const Verdict verdict = holdsArea || isLivedIn ? Verdict::NoSolid : judge(own, piece, flips);
    const bool isSolid = verdict == Verdict::Solid || verdict == Verdict::InsideOut;
    for (size_t i = 0; isSolid && i < own.size(); ++i) {
        if (verdict == Verdict::InsideOut) flip(i);
        Surface& surface = surfaces[members[i]];
        surface.triangle = own[i];
        surface.kind = kSolid;
        surface.isOpen = !piece.closed;
        surface.isTurned = flips[i];
    }
    if (piece.closed)
        closed.push_back(
            {std::move(own), std::abs(piece.signedVolume), isSolid, !isSolid && piece.signedVolume < 0, holdsArea});
    return verdict;
}

}  // namespace

Solids::Solids(std::vector<ClosedPiece> pieces) : pieces_{std::move(pieces)} {
    std::vector<Box> boxes;
    boxes.reserve(pieces_.size());
    for (const ClosedPiece& piece : pieces_)
        sizes_.push_back(length(boxes.emplace_back(boundsOf(piece.triangles)).size()));
    tree_ = BoxTree{boxes};
}

bool Solids::contains(vec3 point, float maxSize) const {
    const auto isHollowedOut = [&](const ClosedPiece& solid) {
        return tree_.any({point, point}, [&](uint i) {
            const ClosedPiece& other = pieces_[i];
            return !other.isSolid && other.volume < solid.volume && windingNumber(other.triangles, point) != 0;
        });
    };
    return tree_.any({point, point}, [&](uint i) {
        const ClosedPiece& piece = pieces_[i];
        return piece.isSolid && sizes_[i] <= maxSize && windingNumber(piece.triangles, point) > 0 &&
               !isHollowedOut(piece);
    });
}

bool Solids::areSameWith(const std::vector<VolumeParts>& volumes) const {
    const Rooms rooms{volumes};
    return std::ranges::all_of(pieces_, [&](const ClosedPiece& piece) {
        return piece.holdsArea == rooms.mostOfOneIsIn(piece.triangles, piece.isInward ? -piece.volume : piece.volume);
    });
}

std::unique_ptr<const Solids> findSolids(const Scene& scene, std::span<Surface> surfaces,
                                         const std::vector<VolumeParts>& volumes) {
    const Rooms rooms{volumes};
    const Contents contents{scene, surfaces};
    std::vector<std::span<Surface>> instances;
    for (size_t first = 0; first < surfaces.size(); first += instances.back().size())
        instances.emplace_back(std::ranges::equal_range(surfaces, surfaces[first].instance, {}, &Surface::instance));
    std::vector<std::vector<Piece>> byInstance(instances.size());
    parallelFor(instances.size(), [&](size_t i) {
        for (Surface& surface : instances[i]) surface.piece = SurfaceId(&surface - surfaces.data());
        byInstance[i] = piecesOfInstance(instances[i], instances[i].data() - surfaces.data());
    });
    std::vector<Piece> pieces = joined(std::move(byInstance));
    joinAtSeams(pieces, surfaces);

    std::vector<uint8_t> isLining(surfaces.size());  // by Surface::piece
    auto closed = parallelCollect<Solids::ClosedPiece>(pieces.size(), 1, [&](size_t p, auto& list) {
        const uint first = pieces[p].triangles[0];
        isLining[first] = markSolid(std::move(pieces[p]), surfaces, rooms, contents, list) == Verdict::Lining;
    });
    parallelFor(instances.size(), [&](size_t i) {
        std::vector<Surface*> object;
        for (Surface& surface : instances[i])
            if (mayBeSolid(surface) && !isLining[surface.piece]) object.push_back(&surface);
        turnShutInFaces(object);
    });
    return std::make_unique<Solids>(std::move(closed));
}

}  // namespace lt
