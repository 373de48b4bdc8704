#include "level/lights/emitters.h"

#include <map>

#include "base/parallel.h"
#include "level/lights/emission_map.h"
#include "level/zoning/moving_rooms.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// In metres. A texture's bright part is found to within this, which is half of a small cell.
constexpr float kFinestEmitter = 0.25f;
/// Large glowing surfaces, such as a lake of lava, are cut more coarsely, so that there are about this many pieces.
constexpr double kMaxEmitters = 100000;

/// One side of an emissive triangle.
struct Glow {
    Triangle triangle;  ///< as its vertices run
    std::array<Vertex, 3> vertices;
    const Material* material;
    int side;
    const Surface* surface;  ///< null if it moves
    int joint = -1;          ///< likewise in Emitter

    Triangle front() const { return side == 0 ? triangle : triangle.flipped(); }
};

bool emits(const Material& material) {
    return maxOf(material.emissive) > 0;
}

std::vector<Glow> findStaticGlows(const Level& level) {
    const Scene& scene = *level.scene;
    const Geometry& geometry = *level.geometry;
    const Pose rest = restPose(scene);
    std::vector<Glow> glows;
    for (const Surface& surface : geometry.surfaces) {
        const Material& material = scene.materials[geometry.primitiveOf(surface).material];
        for (int side = 0; emits(material) && side < surface.sideCount(); ++side)
            glows.push_back({surface.triangle,
                             geometry.verticesOf(surface, isMirrored(scene.instances[surface.instance], rest)),
                             &material, side, &surface});
    }
    return glows;
}

/// They are added to the others.
std::vector<Glow> withMovingGlows(std::vector<Glow> glows, const Scene& scene, const Pose& pose) {
    for (const Instance& instance : scene.instances) {
        if (instance.role != Role::Dynamic && instance.role != Role::Character) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const Material& material = scene.materials[primitive.material];
            if (!emits(material)) continue;
            const std::vector<Vertex> posed = posedVertices(scene, instance, primitive, pose);
            std::vector<Triangle> triangles;
            const size_t first = glows.size();
            for (size_t i = 0; i < primitive.indices.size(); i += 3) {
                std::array vertices{posed[primitive.indices[i]], posed[primitive.indices[i + 1]],
                                    posed[primitive.indices[i + 2]]};
                if (isMirrored(instance, pose)) std::swap(vertices[1], vertices[2]);
                const Triangle t{{vertices[0].position, vertices[1].position, vertices[2].position}};
                if (t.area() > 1e-12f)
                    glows.push_back({t, vertices, &material, 0, nullptr, jointOf(scene, instance, primitive, i).node});
                triangles.push_back(t);
            }
            // What moves blocks no baked light, so the inside of a closed one would shine out through it.
            if (!material.doubleSided || std::ranges::all_of(findPieces(triangles), &Piece::closed)) continue;
            for (size_t i = first, end = glows.size(); i < end; ++i) glows.emplace_back(Glow{glows[i]}).side = 1;
        }
    }
    return glows;
}

class EmitterCutter {
public:
    EmitterCutter(const Level& level, const Pose& pose, std::vector<Glow> staticGlows)
        : level_{level},
          scene_{*level.scene},
          glows_{withMovingGlows(std::move(staticGlows), scene_, pose)},
          rides_{ridesIn(level, pose)} {
        double area = 0;
        std::vector<Box> boxes;
        for (const Glow& glow : glows_) {
            area += glow.triangle.area();
            boxes.push_back(glow.triangle.bounds());
            if (glow.material->emissiveMap.texture >= 0)
                maps_.try_emplace(glow.material, scene_, glow.material->emissiveMap);
        }
        tree_ = BoxTree{boxes};
        finest_ = std::max(kFinestEmitter, float(std::sqrt(6 * area / kMaxEmitters)));
    }

    std::vector<Emitter> cutAll() const {
        return parallelCollect<Emitter>(glows_.size(), 16, [&](size_t i, std::vector<Emitter>& list) { cut(i, list); });
    }

private:
    void cut(size_t index, std::vector<Emitter>& emitters) const {
        const Glow& glow = glows_[index];
        const bool varies = glow.material->emissiveMap.texture >= 0 || glow.material->mayHaveHoles();
        const auto addPieces = [&](const Triangle& patch, const auto& areaOf) {
            subdivide(patch, varies || hasTwin(index) ? finest_ : 4 * finest_, [&](const Triangle& piece) {
                if (!(piece.area() > 0) || isCovered(index, piece.centre())) return;
                const vec3 radiance = meanOver(glow, piece, varies);
                if (const std::optional<AreaId> area = areaOf(piece); area && maxOf(radiance) > 0)
                    emitters.push_back({piece, radiance, *area, glow.material->lampGroup, glow.joint});
            });
        };
        if (glow.surface) {
            level_.forEachPatch(*glow.surface, glow.side, [&](const Triangle& patch, Place place) {
                addPieces(patch, [&](const Triangle&) { return std::optional{place.area}; });
            });
            return;
        }
        addPieces(glow.front(), [&](const Triangle& piece) {
            const Place place = level_.areas->placeBefore(piece.centre(), piece.normal());
            const bool isOurs = !place.isHidden && !findRide(rides_, piece.centre() + piece.normal() * kLift);
            return isOurs ? std::optional{place.area} : std::nullopt;
        });
    }

    /// Whether an earlier one faces the same way in the same plane.
    bool isTwin(size_t index, uint other) const {
        constexpr float kInPlace = 1e-4f;
        const Triangle own = glows_[index].front();
        const Triangle theirs = glows_[other].front();
        return other < index && dot(own.normal(), theirs.normal()) > 0.999f &&
               std::abs(dot(theirs.normal(), own.centre() - theirs[0])) < kInPlace;
    }
    bool covers(uint other, vec3 point) const { return minOf(glows_[other].triangle.weightsAt(point)) >= -1e-5f; }

    /// A face that is duplicated in place shines once, however its copies are cut into triangles.
    bool isCovered(size_t index, vec3 point) const {
        return tree_.any(Box{point, point}.grown(kLift),
                         [&](uint other) { return isTwin(index, other) && covers(other, point); });
    }
    bool hasTwin(size_t index) const { return isCovered(index, glows_[index].triangle.centre()); }

    vec3 meanOver(const Glow& glow, const Triangle& piece, bool varies) const {
        const Material& material = *glow.material;
        const auto vertexAt = [&](vec3 point) { return interpolate(glow.vertices, glow.triangle.weightsAt(point)); };
        std::optional<vec3> summed;
        if (const auto found = maps_.find(&material); found != maps_.end()) {
            const EmissionMap& map = found->second;
            const float uvDensity =
                areaOf({map.uvOf(glow.vertices[0]), map.uvOf(glow.vertices[1]), map.uvOf(glow.vertices[2])}) /
                glow.triangle.area();
            const size_t level = map.levelFor(uvDensity * std::min(glow.triangle.area(), finest_ * finest_ / 4));
            summed = map.meanOver(
                {map.uvOf(vertexAt(piece[0])), map.uvOf(vertexAt(piece[1])), map.uvOf(vertexAt(piece[2]))}, level);
        }
        const int points = varies ? 48 : 1;
        vec3 sum{0};
        for (int k = 0; k < points; ++k) {
            const Vertex vertex = vertexAt(piece.at(spreadWeights(k, points)));
            const float alpha = material.alphaMode == AlphaMode::Opaque ? 1 : scene_.baseColorAt(material, vertex).a;
            const float cover = material.alphaMode == AlphaMode::Mask ? float(alpha >= material.alphaCutoff) : alpha;
            sum += (summed ? material.emissive * *summed : scene_.emissionAt(material, vertex)) * cover;
        }
        return sum / float(points);
    }

    const Level& level_;
    const Scene& scene_;
    std::vector<Glow> glows_;
    std::vector<Ride> rides_;
    std::map<const Material*, EmissionMap> maps_;
    BoxTree tree_;
    float finest_ = kFinestEmitter;
};

}  // namespace

std::vector<Emitter> findEmitters(const Level& level, const Pose& pose) {
    if (std::ranges::none_of(level.scene->materials, emits)) return {};
    return EmitterCutter{level, pose, findStaticGlows(level)}.cutAll();
}

std::vector<Emitter> findMovingEmitters(const Level& level, const Pose& pose) {
    return EmitterCutter{level, pose, {}}.cutAll();
}

}  // namespace lt
