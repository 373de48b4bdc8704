#include "bake/freshness.h"

#include "level/areas.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

bool saysItInferred(const Bake& bake) {
    return bake.settings.find(kInferredKey) != std::string::npos;
}

}  // namespace

bool hasInferredVolumes(const Bake& bake, const Scene& scene) {
    return saysItInferred(bake) || (scene.areas.empty() && !bake.areas->parts().empty());
}

Freshness freshnessOf(const Bake& bake, const Scene& scene) {
    if (bake.sceneHash == hashScene(scene)) return Freshness::Fresh;
    const auto isInferredName = [](const std::string& name) { return name == "exterior" || name.starts_with("room_"); };
    if (saysItInferred(bake) || !hasInferredVolumes(bake, scene) || bake.origin != scene.origin ||
        !std::ranges::all_of(bake.areas->names(), isInferredName))
        return Freshness::Stale;

    return fitsSurfaces(*bake.areas, scene) ? Freshness::WallsMatch : Freshness::Stale;
}

}  // namespace lt
