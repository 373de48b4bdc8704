#include "validation/known/landmarks.h"

#include "base/parallel.h"
#include "level/surfaces.h"
#include "scene/tags/volume_edits.h"

namespace lt {

Landmarks::Landmarks(const Level& level) : origin{level.scene->origin} {
    const Scene& scene = *level.scene;
    const auto add = [&](const std::string& node, const Box& box) {
        if (!box.empty()) centres_.emplace(node, dvec3{box.centre()} + origin);
    };
    std::vector<Box> bounds(scene.instances.size());
    parallelFor(bounds.size(),
                [&](size_t i) { bounds[i] = boundsOfInstance(level.geometry->surfaces, InstanceId(i)); });
    for (size_t i = 0; i < bounds.size(); ++i) add(scene.nodeName(scene.instances[i].node), bounds[i]);
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal})
        for (size_t i = 0; i < volumeCount(scene, kind); ++i)
            if (const Volume& volume = volumeAt(scene, kind, i); !volume.inferred)
                add(volume.node, boundsOf(volume.triangles));
}

std::optional<dvec3> Landmarks::find(const std::string& node, dvec3 near) const {
    const auto [first, last] = centres_.equal_range(node);
    const auto nearest =
        std::ranges::min_element(first, last, {}, [&](const auto& entry) { return distance(entry.second, near); });
    return nearest == last ? std::nullopt : std::optional{nearest->second};
}

}  // namespace lt
