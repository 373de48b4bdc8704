#include "level/geometry.h"

#include "base/parallel.h"
#include "level/albedo.h"
#include "level/duplicates.h"
#include "level/panes.h"
#include "level/surfaces.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

constexpr size_t kSurfacesARun = 128;

}  // namespace

Geometry::Geometry(std::shared_ptr<const Scene> source, const std::vector<VolumeParts>& volumes)
    : scene{std::move(source)}, surfaces{placeSurfaces(*scene)} {
    findCutOuts(*scene, surfaces);
    solids = findSolids(*scene, surfaces, volumes);
    markDuplicates(*this);
    makeFacets(*this);
    makePanes(*this);
    hasShadowlessSurfaces = std::ranges::any_of(scene->instances, [](const Instance& instance) {
        return instance.role == Role::Static && !instance.castsShadow;
    });
    caster = std::make_unique<RayCaster>(facets);
    runBounds_ = tabulate<Box>((surfaces.size() + kSurfacesARun - 1) / kSurfacesARun, [&](size_t run) {
        Box box;
        for (size_t s = run * kSurfacesARun; s < std::min((run + 1) * kSurfacesARun, surfaces.size()); ++s)
            box.add(surfaces[s].triangle.bounds());
        return box;
    });
    for (const Box& box : runBounds_) bounds.add(box);
}

std::vector<uint> Geometry::surfacesIn(const BoxTree& boxes) const {
    return parallelCollect<uint>(runBounds_.size(), 64, [&](size_t run, std::vector<uint>& found) {
        if (!boxes.any(runBounds_[run])) return;
        for (size_t s = run * kSurfacesARun; s < std::min((run + 1) * kSurfacesARun, surfaces.size()); ++s)
            if (boxes.any(surfaces[s].triangle.bounds())) found.push_back(uint(s));
    });
}

bool Geometry::fits(const Scene& other, const std::vector<VolumeParts>& volumes) const {
    return scene->hasInstancesOf(other) && scene->origin == other.origin &&
           std::ranges::equal(scene->instances, other.instances, {}, &Instance::castsShadow, &Instance::castsShadow) &&
           solids->areSameWith(volumes);
}

uint64_t Geometry::hashFor(const Scene& other) const {
    std::vector<std::string> forcedAreas(other.instances.size());
    std::ranges::transform(other.instances, forcedAreas.begin(), &Instance::forcedArea);
    if (const std::scoped_lock lock{hashMutex_}; hashedWith_ == forcedAreas) return hash_;
    const uint64_t hash = hashSurfaces(other);
    const std::scoped_lock lock{hashMutex_};
    hashedWith_ = std::move(forcedAreas);
    return hash_ = hash;
}

std::array<Vertex, 3> Geometry::verticesOf(const Surface& surface, bool mirrored) const {
    const Primitive& primitive = primitiveOf(surface);
    std::array<Vertex, 3> vertices;
    for (int i = 0; i < 3; ++i) vertices[i] = primitive.vertices[primitive.indices[surface.firstIndex + i]];
    if (mirrored != surface.isTurned) std::swap(vertices[1], vertices[2]);
    return vertices;
}

std::pair<size_t, size_t> Geometry::surfacesOf(InstanceId instance) const {
    const auto own = std::ranges::equal_range(surfaces, instance, {}, &Surface::instance);
    return {own.begin() - surfaces.begin(), own.end() - surfaces.begin()};
}

}  // namespace lt
