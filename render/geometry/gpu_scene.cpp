#include "render/geometry/gpu_scene.h"

#include <numeric>

#include "base/gl/context.h"
#include "base/parallel.h"
#include "level/lights/moving_panes.h"
#include "render/geometry/moving_sides.h"

namespace lt {
namespace {

/// The four planes round a view.
std::array<vec4, 4> sidesOf(const mat4& clipFromWorld) {
    const mat4 rows = transpose(clipFromWorld);
    return {rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]};
}

bool isWithin(const Box& box, const std::array<vec4, 4>& sides) {
    return std::ranges::all_of(sides, [&](vec4 plane) {
        return dot(plane, vec4{box.centre(), 1}) + dot(abs(vec3{plane}), box.size()) / 2 >= 0;
    });
}

/// The ride whose wall the instance is, and the first of its surfaces in that one's level.
std::pair<size_t, const Surface*> wallOf(const std::vector<Ride>& rides, size_t instance) {
    for (size_t i = 0; i < rides.size(); ++i) {
        const MovingRoom& room = *rides[i].room;
        if (const auto wall = room.walls.find(instance); wall != room.walls.end())
            return {i, room.level->geometry->surfaces.data() + room.level->geometry->surfacesOf(wall->second).first};
    }
    return {0, nullptr};
}

}  // namespace

GpuScene::GpuScene(const Level& level, const DrawList& surfaces, const Skeleton& skeleton, GpuScene* earlier)
    : level_{level}, drawn_{surfaces.geometry}, fixed_{surfaces.batches} {
    gl::requireLimit(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, 3, "storage buffers in a vertex shader");
    const bool isSameFile = earlier && earlier->level_.scene->meshes.isCopyOf(level.scene->meshes);
    materials_ = isSameFile && earlier->materials_->serves(*level.scene) ? earlier->materials_
                                                                         : std::make_shared<GpuMaterials>(*level.scene);
    if (earlier && earlier->drawn_.lock() == surfaces.geometry) {
        fixed_.triangles = std::move(earlier->fixed_.triangles);
        cuts_ = std::move(earlier->cuts_);
    }
    size_t cuts = level.cuts.size();
    for (const MovingRoom& room : level.movingRooms) cuts += room.level->cuts.size();
    cuts_.fit("the cuts", cuts * sizeof(Cut));
    cuts_.write(level.cuts);
    fixed_.triangles.write(surfaces.geometry->vertices, surfaces.triangles, true);
    addMovingParts(skeleton);
    for (const Geometry* geometry : {&fixed_, &moving_})
        for (const Batch& batch : geometry->batches)
            hasBlendedParts_ |= drawsBlended(level.scene->materials[batch.material]);
}

void GpuScene::addMovingParts(const Skeleton& skeleton) {
    const Scene& scene = *level_.scene;
    std::vector<bool> isLeaf(scene.instances.size());
    for (const Leaves& leaves : level_.leaves)
        for (const size_t instance : leaves.instances) isLeaf[instance] = true;
    const MovingPanes panes{level_};
    uint vertices = 0;
    for (const Instance& instance : scene.instances) {
        if (instance.role == Role::Static) continue;
        const auto index = size_t(&instance - scene.instances.data());
        size_t triangle = 0;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const auto number = uint(&primitive - scene.meshes[instance.mesh].primitives.data());
            moving_.batches.push_back({primitive.material, scene.materials[primitive.material].doubleSided,
                                       uint(movingTriangles_.size()), uint(primitive.indices.size() / 3)});
            moving_.batches.back().isSky = instance.role == Role::Sky;
            isReflected_.push_back(instance.role == Role::Sky || isLeaf[index]);
            for (size_t i = 0; i < primitive.indices.size(); i += 3)
                movingTriangles_.emplace_back(triangleAt(primitive, i, vertices, false)).bone =
                    skeleton.numberOf(instance, primitive, i) | kMovingBit |
                    shadowBitsOf(level_, index, number, uint(i)) | (panes.isBacked(index, triangle++) ? kBackedBit : 0);
            vertices += uint(primitive.vertices.size());
        }
    }
}

void GpuScene::setPose(const Pose& pose, const std::vector<Ride>& rides) {
    const MovingSides places{level_, rides};
    if (!places.cuts().empty())
        cuts_.write(places.cuts().data(), places.cuts().size() * sizeof(Cut), level_.cuts.size() * sizeof(Cut));
    const Scene& scene = *level_.scene;
    VertexList lists;
    std::vector<DrawnTriangle> triangles = movingTriangles_;
    auto batch = moving_.batches.begin();
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (instance.role == Role::Static) continue;
        const bool mirrored = isMirrored(instance, pose);
        const std::optional<AreaId> forced = level_.forcedAreas[i];
        std::pair<size_t, const Surface*> wall = wallOf(rides, i);
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            batch->bounds = {};
            const size_t firstVertex = lists.positions.size();
            lists.set(firstVertex, scene, instance, primitive, pose);
            for (size_t v = firstVertex; v < lists.positions.size(); ++v) batch->bounds.add(lists.positions[v]);
            const bool outdoors = places.isOutdoors(batch->bounds);
            const auto place = [&](size_t t) {
                DrawnTriangle& drawn = triangles[batch->first + t];
                const Surface* surface = wall.second ? wall.second + t : nullptr;
                const bool isTurned = surface && surface->isTurned;
                if (mirrored != isTurned) std::swap(drawn.corners[1], drawn.corners[2]);
                if (isTurned) drawn.bone |= kTurnedBit;
                const uvec2 sides = batch->isSky         ? uvec2{kSkyArea}
                                    : forced || outdoors ? uvec2{SideCodes::encode({forced.value_or(AreaId::Exterior)})}
                                    : surface            ? places.ofWall(wall.first, *surface, lists.cornersOf(drawn))
                                                         : places.of(lists.cornersOf(drawn));
                drawn.front = sides.x;
                drawn.back = sides.y;
                if (i < hiddenInstances_.size() && hiddenInstances_[i]) drawn.bone |= kHiddenBit;
            };
            parallelFor(batch->count, place);
            if (wall.second) wall.second += batch->count;
            ++batch;
        }
    }
    moving_.triangles.write(lists, triangles);
}

void GpuScene::hide(const DrawList& surfaces, const std::vector<bool>& instances) {
    hiddenInstances_ = instances;
    Table<DrawnTriangle> triangles = copyOf(surfaces.triangles);
    for (size_t t = 0; t < triangles.size() && !instances.empty(); ++t)
        if (instances[surfaces.instances[t]]) triangles[t].bone |= kHiddenBit;
    fixed_.triangles.write(surfaces.geometry->vertices, triangles, true);
}

void GpuScene::drawBatches(const Geometry& geometry, const std::vector<const Batch*>& batches, Pass pass) const {
    const bool bothSides = pass >= Pass::FixedShadow;
    for (auto next = batches.begin(); next != batches.end();) {
        const Batch& first = **next;
        std::vector<GpuTriangles::Range> ranges;
        for (; next != batches.end() && (*next)->material == first.material && (*next)->showsBacks == first.showsBacks;
             ++next)
            ranges.push_back({(*next)->first, (*next)->count});
        materials_->bind(first.material);
        const GLboolean emits = level_.scene->materials[first.material].emissive != vec3{0};
        if (pass == Pass::Opaque) glColorMaski(1, emits, emits, emits, emits);
        if (bothSides || first.showsBacks)
            glDisable(GL_CULL_FACE);
        else
            glEnable(GL_CULL_FACE);
        geometry.triangles.draw(ranges);
    }
    glDisable(GL_CULL_FACE);
}

bool GpuScene::castsMovingShadow(const mat4& clipFromWorld, const Box& within) const {
    const std::array<vec4, 4> sides = sidesOf(clipFromWorld);
    return std::ranges::any_of(moving_.batches, [&](const Batch& batch) {
        return !batch.isSky && batch.bounds.overlaps(within) && isWithin(batch.bounds, sides);
    });
}

bool GpuScene::hasMovingPanes(const Box& within) const {
    return std::ranges::any_of(moving_.batches, [&](const Batch& batch) {
        return !batch.isSky && level_.scene->materials[batch.material].filtersLight() && batch.bounds.overlaps(within);
    });
}

std::vector<uint> GpuScene::batchesInView(const mat4& clipFromWorld, const std::vector<bool>& areas) const {
    const std::array<vec4, 4> sides = sidesOf(clipFromWorld);
    return parallelCollect<uint>(fixed_.batches.size(), 8192, [&](size_t i, std::vector<uint>& batches) {
        const Batch& batch = fixed_.batches[i];
        if ((areas.empty() || batch.area == AreaId::Exterior || areas[size_t(batch.area)]) &&
            isWithin(batch.bounds, sides))
            batches.push_back(uint(i));
    });
}

size_t GpuScene::draw(Pass pass, const mat4& clipFromWorld, vec3 eye, const Box& within) const {
    const bool shadow = pass >= Pass::FixedShadow;
    const std::array<vec4, 4> sides = sidesOf(clipFromWorld);
    size_t triangles = 0;
    glBindVertexArray(noAttributes_.id());
    bindCuts();
    for (const Geometry* geometry : {&fixed_, &moving_}) {
        if (shadow && pass != Pass::Panes && (pass == Pass::MovingShadow) != (geometry == &moving_)) continue;
        if (pass == Pass::Backs && geometry != &fixed_) continue;
        std::vector<const Batch*> batches;
        const bool isCulled = !shadow && geometry == &fixed_;
        for (size_t i = 0; i < (isCulled ? shown_.size() : geometry->batches.size()); ++i) {
            const Batch& batch = geometry->batches[isCulled ? shown_[i] : i];
            if (pass == Pass::Reflected && geometry == &moving_ && !isReflected_[i]) continue;
            const Material& material = level_.scene->materials[batch.material];
            const bool wanted = pass == Pass::Panes ? material.filtersLight() && !batch.isSky
                                : shadow            ? !material.isSeeThrough && !batch.isSky
                                : pass == Pass::Backs
                                    ? drawsOpaque(material) && !batch.showsBacks && !material.mayHaveHoles()
                                : pass == Pass::Blended ? drawsBlended(material)
                                                        : drawsOpaque(material);
            if (!wanted || batch.count == 0 || !batch.bounds.overlaps(within) || !isWithin(batch.bounds, sides))
                continue;
            batches.push_back(&batch);
            triangles += batch.count;
        }
        if (pass == Pass::Blended)
            std::ranges::stable_sort(batches, {},
                                     [&](const Batch* batch) { return -distance(batch->bounds.centre(), eye); });
        drawBatches(*geometry, batches, pass);
    }
    return triangles;
}

}  // namespace lt
