#include "level/lights/emitters.h"

#include "base/parallel.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// In metres. A texture's bright part is found to within this, which is half of a small cell.
constexpr float kFinestEmitter = 0.25f;
/// Large glowing surfaces, such as a lake of lava, are cut more coarsely, so that there are about this many pieces.
constexpr double kMaxEmitters = 100000;

bool emits(const Material& material) {
    return maxOf(material.emissive) > 0;
}

}  // namespace

bool hasEmissiveSurfaces(const Scene& scene) {
    if (std::ranges::none_of(scene.materials, emits)) return false;
    const std::vector<bool> used = scene.usedMaterials(true);
    for (size_t i = 0; i < used.size(); ++i)
        if (used[i] && emits(scene.materials[i])) return true;
    return false;
}

std::vector<Emitter> findEmitters(const Level& level) {
    const Scene& scene = *level.scene;
    if (!hasEmissiveSurfaces(scene)) return {};
    const auto materialOf = [&](const Surface& s) -> const Material& {
        return scene.materials[level.geometry->primitiveOf(s).material];
    };
    std::vector<const Surface*> surfaces;
    double area = 0;
    for (const Surface& surface : level.geometry->surfaces) {
        if (!emits(materialOf(surface))) continue;
        surfaces.push_back(&surface);
        area += surface.triangle.area();
    }
    const float finest = std::max(kFinestEmitter, float(std::sqrt(6 * area / kMaxEmitters)));
    const Pose rest = restPose(scene);

    return parallelCollect<Emitter>(surfaces.size(), 16, [&](size_t i, std::vector<Emitter>& emitters) {
        const Surface& surface = *surfaces[i];
        const Material& material = materialOf(surface);
        const auto vertices = level.geometry->verticesOf(surface, isMirrored(scene.instances[surface.instance], rest));
        const bool varies = material.emissiveMap.texture >= 0 || material.mayHaveHoles();
        const auto meanOver = [&](const Triangle& piece) {
            const int points = varies ? 48 : 1;
            vec3 sum{0};
            for (int k = 0; k < points; ++k) {
                const Vertex vertex =
                    interpolate(vertices, surface.triangle.weightsAt(piece.at(spreadWeights(k, points))));
                const float alpha = material.alphaMode == AlphaMode::Opaque ? 1 : scene.baseColorAt(material, vertex).a;
                const float cover =
                    material.alphaMode == AlphaMode::Mask ? float(alpha >= material.alphaCutoff) : alpha;
                sum += scene.emissionAt(material, vertex) * cover;
            }
            return sum / float(points);
        };
        for (int side = 0; side < surface.sideCount(); ++side) {
            level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
                subdivide(patch, varies ? finest : 4 * finest, [&](const Triangle& piece) {
                    if (const vec3 radiance = meanOver(piece); maxOf(radiance) > 0 && piece.area() > 0)
                        emitters.push_back({piece, radiance, place.area});
                });
            });
        }
    });
}

}  // namespace lt
