// A piece is a run of triangles that hang together by their edges. Open pieces that close each other are one piece,
// whichever meshes they are in. Each shape is judged once, however many copies it has, and then each piece by what is
// in it.
#include "level/solids.h"

#include <atomic>
#include <numeric>
#include <set>
#include <unordered_map>

#include "base/parallel.h"
#include "base/random.h"
#include "geometry/groups.h"
#include "level/copies.h"
#include "level/shapes.h"
#include "scene/pose.h"
#include "scene/seams.h"

namespace lt {
namespace {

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
        for (const Polyhedron* part : parts_) minVolume_ = std::min(minVolume_, part->volume());
    }

    bool mostOfOneIsIn(const std::vector<Triangle>& piece, double signedVolume) const {
        if (std::abs(signedVolume) < minVolume_ / 2) return false;  // as most pieces are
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
    float minVolume_ = kInfinity;
};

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

/// A piece in the level.
struct PlacedPiece : Piece {
    uint shape = 0;  ///< the same for its copies, and for no other piece
    std::vector<Segment> openEdges;
};

/// `indices` are those of one instance's surfaces.
std::vector<PlacedPiece> piecesOfInstance(std::span<const Surface> surfaces, uvec2 indices) {
    Piece whole;
    for (uint s = indices.x; s < indices.y; ++s)
        if (mayBeSolid(surfaces[s])) whole.triangles.push_back(s);
    std::vector<PlacedPiece> pieces;
    for (Piece& found : findPieces(trianglesOf(whole, surfaces))) {
        PlacedPiece& piece = pieces.emplace_back(std::move(found));
        for (uint& t : piece.triangles) t = whole.triangles[t];
        piece.shape = piece.triangles[0];
        if (!piece.closed) piece.openEdges = findOpenEdges(trianglesOf(piece, surfaces));
    }
    return pieces;
}

/// By instance, its first surface and the one after its last.
using SurfaceRanges = std::vector<uvec2>;

std::vector<PlacedPiece> placePieces(std::span<const Surface> surfaces, const SurfaceRanges& ranges,
                                     const std::vector<Original>& originals) {
    std::vector<std::vector<PlacedPiece>> byInstance(ranges.size());
    parallelFor(ranges.size(), [&](size_t i) {
        if (originals[i].instance == i) byInstance[i] = piecesOfInstance(surfaces, ranges[i]);
    });
    parallelFor(ranges.size(), [&](size_t i) {
        const Original& original = originals[i];
        if (original.instance == i) return;
        const auto moved = [&](vec3 point) { return vec3{original.copyFromOriginal * dvec4{point, 1}}; };
        byInstance[i] = byInstance[original.instance];
        for (PlacedPiece& piece : byInstance[i]) {
            for (uint& t : piece.triangles) t += ranges[i].x - ranges[original.instance].x;
            for (Segment& edge : piece.openEdges) edge = {moved(edge.from), moved(edge.to)};
        }
    });
    return joined(std::move(byInstance));
}

/// A solid falls into open pieces when it is split by material or by place, or when a cut leaves T-junctions in it.
void joinAtSeams(std::vector<PlacedPiece>& pieces, std::span<const Surface> surfaces) {
    std::vector<std::vector<Segment>> openEdges(pieces.size());
    for (size_t p = 0; p < pieces.size(); ++p) openEdges[p] = std::move(pieces[p].openEdges);
    const std::vector<std::vector<uint>> groups = groupAtSeams(openEdges);
    parallelFor(groups.size(), [&](size_t g) {
        Piece whole;
        for (const uint p : groups[g]) std::ranges::copy(pieces[p].triangles, std::back_inserter(whole.triangles));
        Piece measured{std::vector<uint>(whole.triangles.size())};
        std::iota(measured.triangles.begin(), measured.triangles.end(), 0);
        measurePiece(measured, trianglesOf(whole, surfaces));
        if (!measured.closed) return;
        for (const uint p : groups[g]) pieces[p] = {};
        pieces[groups[g][0]] = {{std::move(whole.triangles), true, measured.signedVolume}, uint(surfaces.size() + g)};
    });
    std::erase_if(pieces, [](const Piece& piece) { return piece.triangles.empty(); });
}

/// Marks the piece's surfaces if it is a solid where it stands, and adds it to `closed` if it is so.
Solidity markSolid(const Piece& piece, const Judgement& shape, std::span<Surface> surfaces, const Rooms& rooms,
                   const Contents& contents, std::vector<Solids::ClosedPiece>& closed) {
    const std::vector<uint>& members = piece.triangles;
    std::vector<Triangle> own = trianglesOf(piece, surfaces);
    std::set<uint> instances;
    for (size_t i = 0; i < own.size(); ++i) {
        if (shape.flips[i]) own[i] = own[i].flipped();
        surfaces[members[i]].piece = SurfaceId(members[0]);
        instances.insert(surfaces[members[i]].instance);
    }
    const bool holdsArea = shape.closed && rooms.mostOfOneIsIn(own, shape.signedVolume);
    const bool isLivedIn = shape.closed && surfaces[members[0]].doubleSided &&
                           !isTooSmallForRoom(own, shape.signedVolume) && contents.areIn(own, instances);
    const Solidity solidity = holdsArea || isLivedIn ? Solidity::NoSolid : shape.solidity;
    const bool isSolid = solidity == Solidity::Solid || solidity == Solidity::InsideOut;
    for (size_t i = 0; isSolid && i < own.size(); ++i) {
        if (solidity == Solidity::InsideOut) own[i] = own[i].flipped();
        Surface& surface = surfaces[members[i]];
        surface.triangle = own[i];
        surface.kind = kSolid;
        surface.isOpen = !shape.closed;
        surface.isTurned = shape.flips[i] != (solidity == Solidity::InsideOut);
    }
    if (shape.closed)
        closed.push_back(
            {std::move(own), std::abs(shape.signedVolume), isSolid, !isSolid && shape.signedVolume < 0, holdsArea});
    return solidity;
}

/// `isLining` is by Surface::piece.
void turnShutInFaces(std::span<Surface> surfaces, const SurfaceRanges& ranges, const std::vector<Original>& originals,
                     const std::vector<uint8_t>& isLining) {
    const auto surfacesOf = [&](size_t i) { return surfaces.subspan(ranges[i].x, ranges[i].y - ranges[i].x); };
    const auto stateOf = [&](const Surface& s) { return std::tuple{s.kind, s.isTurned, isLining[s.piece]}; };
    std::vector<size_t> models(ranges.size());  // a copy that was judged otherwise where it stands is its own
    std::vector<std::vector<uint>> shutIn(ranges.size());
    parallelFor(ranges.size(), [&](size_t i) {
        const std::span<const Surface> own = surfacesOf(i);
        const size_t original = originals[i].instance;
        models[i] = std::ranges::equal(own, surfacesOf(original), {}, stateOf, stateOf) ? original : i;
        if (models[i] != i) return;
        std::vector<uint> members;
        for (uint s = 0; s < own.size(); ++s)
            if (mayBeSolid(own[s]) && !isLining[own[s].piece]) members.push_back(s);
        shutIn[i] = findShutInFaces(own, members);
    });
    for (size_t i = 0; i < ranges.size(); ++i) {
        for (const uint s : shutIn[models[i]]) {
            Surface& surface = surfacesOf(i)[s];
            surface.triangle = surface.triangle.flipped();
            surface.isTurned = true;
        }
    }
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
    std::atomic<bool> areSame = true;
    parallelFor(pieces_.size(), [&](size_t i) {
        const ClosedPiece& piece = pieces_[i];
        if (piece.holdsArea != rooms.mostOfOneIsIn(piece.triangles, piece.isInward ? -piece.volume : piece.volume))
            areSame = false;
    });
    return areSame;
}

std::unique_ptr<const Solids> findSolids(const Scene& scene, std::span<Surface> surfaces,
                                         const std::vector<VolumeParts>& volumes) {
    const Rooms rooms{volumes};
    const Contents contents{scene, surfaces};
    const std::vector<Original> originals = findOriginals(scene);
    SurfaceRanges ranges(originals.size());
    parallelFor(ranges.size(), [&](size_t i) {
        const auto own = std::ranges::equal_range(surfaces, InstanceId(i), {}, &Surface::instance);
        ranges[i] = {own.begin() - surfaces.begin(), own.end() - surfaces.begin()};
        for (uint s = ranges[i].x; s < ranges[i].y; ++s) surfaces[s].piece = SurfaceId(s);
    });
    std::vector<PlacedPiece> pieces = placePieces(surfaces, ranges, originals);
    joinAtSeams(pieces, surfaces);

    std::unordered_map<uint, size_t> firstOfShape;
    for (size_t p = 0; p < pieces.size(); ++p) firstOfShape.try_emplace(pieces[p].shape, p);
    std::vector<Judgement> judgements(pieces.size());
    parallelFor(pieces.size(), [&](size_t p) {
        if (firstOfShape.at(pieces[p].shape) == p)
            judgements[p] = judgeShape(pieces[p], trianglesOf(pieces[p], surfaces));
    });
    std::vector<uint8_t> isLining(surfaces.size());  // by Surface::piece
    auto closed = parallelCollect<Solids::ClosedPiece>(pieces.size(), 1, [&](size_t p, auto& list) {
        const Judgement& shape = judgements[firstOfShape.at(pieces[p].shape)];
        isLining[pieces[p].triangles[0]] =
            markSolid(pieces[p], shape, surfaces, rooms, contents, list) == Solidity::Lining;
    });
    turnShutInFaces(surfaces, ranges, originals, isLining);
    return std::make_unique<Solids>(std::move(closed));
}

}  // namespace lt
