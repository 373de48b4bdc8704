#include "level/lights/moving_panes.h"

#include <set>

#include "level/trace/pane_hits.h"

namespace lt {
namespace {

/// Also those of the moving rooms' doors.
std::set<int> nodesOfGlazedDoors(const Level& level) {
    std::set<int> nodes;
    for (const Leaves& leaves : level.leaves)
        if (isGlazed(*level.scene, leaves))
            for (const size_t leaf : leaves.instances) nodes.insert(level.scene->instances[leaf].node);
    for (const MovingRoom& room : level.movingRooms) nodes.merge(nodesOfGlazedDoors(*room.level));
    return nodes;
}

void addOpaqueParts(const Scene& scene, size_t instance, const Pose& pose, std::vector<MovingPane>& panes) {
    const std::vector<Triangle> triangles = posedTriangles(scene, {&instance, 1}, pose);
    auto triangle = triangles.begin();
    for (const Primitive& primitive : scene.meshes[scene.instances[instance].mesh].primitives) {
        const Material& material = scene.materials[primitive.material];
        const bool isOpaque = !material.isSeeThrough && !material.isPartlySeeThrough && !material.mayHaveHoles();
        for (size_t i = 0; i < primitive.indices.size(); i += 3, ++triangle)
            if (isOpaque) panes.push_back({*triangle, vec3{0}, instance});
    }
}

}  // namespace

bool hasMovingPanes(const Scene& scene, const Instance& instance) {
    return (instance.role == Role::Dynamic || instance.role == Role::Character) && instance.castsShadow &&
           std::ranges::any_of(scene.meshes[instance.mesh].primitives, [&](const Primitive& primitive) {
               return scene.materials[primitive.material].filtersLight();
           });
}

bool hasMovingPanes(const Scene& scene) {
    return std::ranges::any_of(scene.instances, [&](const Instance& own) { return hasMovingPanes(scene, own); });
}

bool isGlazed(const Scene& scene, const Leaves& leaves) {
    return std::ranges::any_of(leaves.instances,
                               [&](size_t leaf) { return hasMovingPanes(scene, scene.instances[leaf]); });
}

MovingPanes::MovingPanes(const Level& level) : level_{level} {
    const Scene& scene = *level.scene;
    for (size_t i = 0; i < scene.instances.size(); ++i)
        if (hasMovingPanes(scene, scene.instances[i])) instances_.push_back(i);
    if (instances_.empty()) return;
    auto standing = std::make_shared<Scene>(scene);
    standing->instances.clear();
    for (const size_t i : instances_) standing->instances.emplace_back(scene.instances[i]).role = Role::Static;
    atRest_ = std::make_unique<Geometry>(std::move(standing), std::vector<VolumeParts>{});
}

std::vector<MovingPane> MovingPanes::posed(const Pose& pose) const {
    if (!atRest_) return {};
    // Both lists are in the order of the geometry's surfaces.
    const std::vector<Triangle> resting = posedTriangles(*level_.scene, instances_, restPose(*level_.scene));
    const std::vector<Triangle> moved = posedTriangles(*level_.scene, instances_, pose);
    std::vector<MovingPane> panes;
    for (size_t i = 0; i < atRest_->panes.size(); ++i) {
        const SurfaceId index = atRest_->paneSurfaces[i];
        const Surface& surface = atRest_->surfaces[index];
        const size_t instance = instances_[surface.instance];
        const Joint joint = jointOf(*level_.scene, level_.scene->instances[instance], atRest_->primitiveOf(surface),
                                    surface.firstIndex);
        Triangle triangle = triangleOf(atRest_->panes[i]);
        for (vec3& corner : triangle.corners) corner = moved[index].at(resting[index].weightsAt(corner));
        panes.push_back({triangle, filterOfPane(*atRest_, i), instance,
                         level_.fittings.ofTriangle(instance, surface.primitive, surface.firstIndex), joint.node});
    }
    return panes;
}

bool MovingPanes::isBacked(size_t instance, size_t triangle) const {
    const auto own = std::ranges::lower_bound(instances_, instance);
    if (own == instances_.end() || *own != instance) return false;
    return atRest_->surfaces[atRest_->surfacesOf(InstanceId(own - instances_.begin())).first + triangle].isBacked;
}

PosedPanes::PosedPanes(const Level& level, const Pose& pose) : panes_{MovingPanes{level}.posed(pose)} {
    const Scene& scene = *level.scene;
    for (const MovingRoom& room : level.movingRooms)
        std::erase_if(panes_, [&](const MovingPane& pane) { return room.walls.contains(pane.instance); });
    const std::set<int> leaves = nodesOfGlazedDoors(level);
    for (size_t i = 0; i < scene.instances.size(); ++i)
        if (leaves.contains(scene.instances[i].node) && scene.instances[i].castsShadow)
            addOpaqueParts(scene, i, pose, panes_);
    std::vector<Triangle> triangles(panes_.size());
    std::ranges::transform(panes_, triangles.begin(), &MovingPane::triangle);
    bounds_ = boundsOf(triangles);
    triangles_ = TriangleSet{std::move(triangles)};
}

vec3 PosedPanes::filter(const PlacedLamp& lamp, vec3 point) const {
    if (panes_.empty() || !lamp.castsShadow) return vec3{1};
    const float beyondAll = distance(point, bounds_.centre()) + length(bounds_.size());
    const vec3 way = lamp.isDirectional() ? -lamp.shape.direction * beyondAll : lamp.shape.position - point;
    std::vector<std::pair<float, uint>> passed;
    triangles_.tree().forEachAlong({point, point + way}, [&](uint i) {
        const float t = panes_[i].triangle.intersect(point, way).value_or(-1);
        if (t >= 0 && t <= 1 && (lamp.fitting == 0 || panes_[i].fitting != lamp.fitting))
            passed.emplace_back(t * length(way), i);
    });
    std::ranges::sort(passed);
    vec3 product{1};
    std::array<float, 2> last{-1, -1};  // for each way of facing, as a ray along an edge meets both its triangles
    for (const auto& [away, i] : passed) {
        const bool isFront = dot(panes_[i].triangle.doubleAreaNormal(), way) < 0;
        if (away - std::exchange(last.at(isFront), away) >= kSamePanePlace) product *= panes_[i].filter;
    }
    return product;
}

}  // namespace lt
