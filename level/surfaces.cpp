#include "level/surfaces.h"

#include "base/parallel.h"
#include "base/random.h"
#include "scene/pose.h"

namespace lt {
namespace {

class Rooms {
public:
    explicit Rooms(const std::vector<VolumeParts>& volumes) {
        std::vector<Box> boxes;
        for (const VolumeParts& volume : volumes)
            for (const Polyhedron& part : volume.parts) boxes.push_back(parts_.emplace_back(&part)->bounds());
        tree_ = BoxTree{boxes};
    }

    bool mostOfOneIsIn(const std::vector<Triangle>& piece, double capacity) const {
        return tree_.any(boundsOf(piece), [&](uint i) {
            const Polyhedron& part = *parts_[i];
            if (capacity < part.capacity() / 2) return false;
            Random random{1};
            int lead = 0;
            for (int tries = 0, points = 0; tries < 2000 && points < 41; ++tries) {
                const vec3 point =
                    part.bounds().min + part.bounds().size() * vec3{random.unit(), random.unit(), random.unit()};
                if (!part.contains(point)) continue;
                ++points;
                lead += windingNumber(piece, point) > 0 ? 1 : -1;
            }
            return lead > 0;
        });
    }

private:
    std::vector<const Polyhedron*> parts_;
    BoxTree tree_;
};

void placeSurfaces(const Scene& scene, uint index, const Pose& rest, std::span<Surface> surfaces) {
    const Instance& instance = scene.instances[index];
    const bool mirrored = isMirrored(instance, rest);
    const std::vector<Primitive>& primitives = scene.meshes[instance.mesh].primitives;
    auto next = surfaces.begin();
    for (uint p = 0; p < primitives.size(); ++p) {
        const std::vector<Vertex> vertices = posedVertices(scene, instance, primitives[p], rest);
        const std::vector<uint>& indices = primitives[p].indices;
        const Material& material = scene.materials[primitives[p].material];
        const uint kind = material.clear ? kClear : material.doubleSided ? kSheet : kOneSided;
        for (uint i = 0; i < indices.size(); i += 3) {
            const Triangle t{
                {vertices[indices[i]].position, vertices[indices[i + 1]].position, vertices[indices[i + 2]].position}};
            *next++ = {mirrored ? t.flipped() : t, kind, material.doubleSided, index, p, i};
        }
    }
}

/// Marks the solids among one instance's surfaces, and returns them.
std::vector<std::vector<Triangle>> markSolids(const Scene& scene, std::span<Surface> surfaces, const Rooms& rooms) {
    std::vector<Surface*> candidates;
    std::vector<Triangle> triangles;
    for (Surface& surface : surfaces) {
        const Primitive& primitive = scene.meshes[scene.instances[surface.instance].mesh].primitives[surface.primitive];
        const Material& material = scene.materials[primitive.material];
        const bool mayHaveHoles = material.blockingAlpha() > 0 && material.baseColorMap.texture >= 0;
        if (surface.stopsLight() && !mayHaveHoles) triangles.push_back(candidates.emplace_back(&surface)->triangle);
    }
    std::vector<std::vector<Triangle>> solids;
    for (const Piece& piece : findPieces(triangles)) {
        if (!piece.closed || piece.capacity < 0) continue;
        std::vector<Triangle> solid;
        solid.reserve(piece.triangles.size());
        for (const uint t : piece.triangles) solid.push_back(triangles[t]);
        if (rooms.mostOfOneIsIn(solid, piece.capacity)) continue;
        for (const uint t : piece.triangles) candidates[t]->kind = kSolid;
        solids.push_back(std::move(solid));
    }
    return solids;
}

}  // namespace

Solids::Solids(std::vector<std::vector<Triangle>> pieces) : pieces_{std::move(pieces)} {
    std::vector<Box> boxes;
    boxes.reserve(pieces_.size());
    for (const auto& piece : pieces_) boxes.push_back(boundsOf(piece));
    tree_ = BoxTree{boxes};
}

bool Solids::contains(vec3 point) const {
    return tree_.any({point, point}, [&](uint i) { return windingNumber(pieces_[i], point) > 0; });
}

Solids gatherSurfaces(Level& level, const std::vector<VolumeParts>& volumes) {
    const Scene& scene = *level.scene;
    std::vector<size_t> starts{0};
    for (const Instance& instance : scene.instances) {
        starts.push_back(starts.back());
        if (instance.role != Role::Static) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives)
            starts.back() += primitive.indices.size() / 3;
    }
    level.surfaces.resize(starts.back());

    const Pose rest = restPose(scene);
    const Rooms rooms{volumes};
    std::vector<std::vector<std::vector<Triangle>>> solidsByInstance(scene.instances.size());
    parallelFor(scene.instances.size(), [&](size_t i) {
        const std::span own = std::span{level.surfaces}.subspan(starts[i], starts[i + 1] - starts[i]);
        if (own.empty()) return;
        placeSurfaces(scene, uint(i), rest, own);
        solidsByInstance[i] = markSolids(scene, own, rooms);
    });
    std::vector<std::vector<Triangle>> solids;
    for (auto& some : solidsByInstance) std::ranges::move(some, std::back_inserter(solids));
    return Solids{std::move(solids)};
}

}  // namespace lt
