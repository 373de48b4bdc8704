#include "scene/scene_hash.h"

#include <xxhash.h>

#include <atomic>

#include "base/parallel.h"
#include "scene/pose.h"

namespace lt {
namespace {

struct Hasher {
    uint64_t state = 0;

    void value(const auto& item) { state = XXH64(&item, sizeof item, state); }
    void array(const auto& items) { state = XXH64(items.data(), items.size() * sizeof items[0], state); }
    void volume(const Volume& volume) {
        array(volume.name);
        array(volume.triangles);
    }
};

Hasher hashFactors(const Material& material) {
    Hasher hash;
    hash.value(material.baseColor);
    // Stored bakes hold this hash, so the rest of what makes a pane is in hashFilters().
    const bool isThin = material.isClear || material.transmission > 0 || material.baseColor.a < kBlockingAlpha;
    hash.value(vec4{material.blockingAlpha(), material.albedo.value_or(-1), material.doubleSided,
                    material.isSeeThrough && isThin});
    return hash;
}

void hashMapping(Hasher& hash, const Scene& scene, const TextureUse& map) {
    hash.value(map.transform);
    hash.value(ivec3{map.uvSet, scene.textures[map.texture].wrapS, scene.textures[map.texture].wrapT});
}

uint64_t hashMaterial(const Scene& scene, const Material& material) {
    Hasher hash = hashFactors(material);
    if (material.baseColorMap.texture >= 0) {
        const SceneImage::Digest& digest = scene.imageOf(material.baseColorMap).digest();
        if (!digest.samples.channels.empty()) hash.state = digest.hashes.at(seedOfBaseColorMap(scene, material));
    }
    for (const TextureUse* map : {&material.transmissionMap, &material.metallicRoughnessMap}) {
        if (!material.isPartlySeeThrough || map->texture < 0) continue;
        hash.value(material.metallic);
        hashMapping(hash, scene, *map);
        hash.array(scene.imageOf(*map).digest().samples.channels);
    }
    return hash.state;
}

}  // namespace

uint64_t seedOfBaseColorMap(const Scene& scene, const Material& material) {
    Hasher hash = hashFactors(material);
    hashMapping(hash, scene, material.baseColorMap);
    return hash.state;
}

uint64_t hashScene(const Scene& scene) {
    return hashSurfaces(scene) + hashVolumes(scene);
}

uint64_t hashFilters(const Scene& scene) {
    const std::vector<bool> used = scene.usedMaterials(true);
    uint64_t sum = 0;
    for (size_t i = 0; i < used.size(); ++i) {
        const Material& material = scene.materials[i];
        if (!used[i] || !material.filtersLight()) continue;
        Hasher hash = hashFactors(material);
        hash.value(vec3{material.transmission, material.metallic, material.alphaMode == AlphaMode::Blend});
        for (const TextureUse* map : {&material.transmissionMap, &material.metallicRoughnessMap})
            if (material.transmission > 0 && map->texture >= 0)
                hash.array(scene.imageOf(*map).digest().samples.channels);
        sum += hash.state;
    }
    return sum;
}

uint64_t hashSurfaces(const Scene& scene) {
    const std::vector<bool> used = scene.usedMaterials(true);
    std::vector<uint64_t> materials(used.size());
    parallelFor(used.size(), [&](size_t i) { materials[i] = used[i] ? hashMaterial(scene, scene.materials[i]) : 0; });

    // A sum, so that an export that only reorders the nodes is the same scene.
    std::atomic<uint64_t> sum = hashFilters(scene);
    const Pose rest = restPose(scene);
    parallelFor(scene.instances.size(), [&](size_t i) {
        const Instance& instance = scene.instances[i];
        if (instance.role != Role::Static) return;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            Hasher hash{materials[primitive.material]};
            hash.value(scene.origin);
            hash.array(posedVertices(scene, instance, primitive, rest));
            hash.array(primitive.indices);
            hash.array(instance.forcedArea);
            sum += hash.state;
        }
    });
    return sum;
}

uint64_t hashVolumes(const Scene& scene) {
    const auto hashOfArea = [&](size_t i) {
        Hasher hash;
        hash.volume(scene.areas[i].volume);
        hash.value(scene.areas[i].cellSize.value_or(0));
        return hash.state;
    };
    const auto hashOfPortal = [&](size_t i) {
        const PortalTag& portal = scene.portals[i];
        Hasher hash{(portal.open ? 1u : 2u) + (portal.door ? 2u : 0u)};
        hash.volume(portal.volume);
        for (const std::string& name : portal.joins) hash.array(name);
        return hash.state;
    };
    uint64_t sum = 0;
    for (const uint64_t hash : tabulate<uint64_t>(scene.areas.size(), hashOfArea)) sum += hash;
    for (const uint64_t hash : tabulate<uint64_t>(scene.portals.size(), hashOfPortal)) sum += hash;
    return sum;
}

}  // namespace lt
