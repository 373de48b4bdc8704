#include "render/geometry/gpu_scene.h"

#include <numeric>

#include "base/gl/context.h"
#include "base/parallel.h"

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

/// For two taggings of one file.
bool haveSameStaticVertices(const Scene& a, const Scene& b) {
    return a.origin == b.origin &&
           std::ranges::equal(a.instances, b.instances, [](const Instance& x, const Instance& y) {
               return x.node == y.node && x.role == y.role;
           });
}

}  // namespace

GpuScene::GpuScene(const Level& level, const DrawList& surfaces, const Skeleton& skeleton, const GpuScene* earlier)
    : level_{level}, cuts_{"the cuts", level.cuts}, fixed_{surfaces.batches} {
    gl::requireLimit(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, 3, "storage buffers in a vertex shader");
    const bool isSameFile = earlier && earlier->level_.scene->meshes.isCopyOf(level.scene->meshes);
    materials_ = isSameFile && earlier->materials_->serves(*level.scene) ? earlier->materials_
                                                                         : std::make_shared<GpuMaterials>(*level.scene);
    if (isSameFile && haveSameStaticVertices(*earlier->level_.scene, *level.scene))
        fixed_.triangles.shareVertices(earlier->fixed_.triangles);
    fixed_.triangles.write(surfaces, surfaces.triangles, true);
    addMovingParts(skeleton);
    for (const Geometry* geometry : {&fixed_, &moving_})
        for (const Batch& batch : geometry->batches)
            hasBlendedParts_ |= drawsBlended(level.scene->materials[batch.material]);
}

void GpuScene::addMovingParts(const Skeleton& skeleton) {
    const Scene& scene = *level_.scene;
    uint vertices = 0;
    for (const Instance& instance : scene.instances) {
        if (instance.role == Role::Static) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            moving_.batches.push_back({primitive.material, scene.materials[primitive.material].doubleSided,
                                       uint(movingTriangles_.size()), uint(primitive.indices.size() / 3)});
            moving_.batches.back().isSky = instance.role == Role::Sky;
            for (size_t i = 0; i < primitive.indices.size(); i += 3)
                movingTriangles_.emplace_back(triangleAt(primitive, i, vertices, false)).bone =
                    skeleton.numberOf(instance, primitive, i) | kMovingBit;
            vertices += uint(primitive.vertices.size());
        }
    }
}

// A triangle that touches an open portal is blended pixel by pixel, so however large it is, it crosses with no pop.
uvec2 GpuScene::sidesOfMoving(const Triangle& triangle) const {
    const AreaMap& map = *level_.areas;
    const vec3 normal = triangle.area() > 0 ? triangle.normal() : vec3{0};
    Place place = map.placeBefore(triangle.centre(), normal);
    if (place.portal != kNoPortal) return uvec2{SideCodes::encode(place)};
    if (map.portalAt(triangle.centre()) != kNoPortal)
        return {SideCodes::encode(place), SideCodes::encode(map.placeBefore(triangle.centre(), -normal))};
    map.portalTree().any(triangle.bounds(), [&](uint index) {
        const Portal& portal = map.portals()[index];
        Box local;
        for (const vec3 corner : triangle.corners) local.add(portal.toLocal(corner));
        const bool inFront = local.centre().z > portal.middle();
        const bool straddles = local.min.z < portal.middle() && local.max.z > portal.middle();
        const bool isOwn = straddles ? place.area == portal.front || place.area == portal.back
                                     : place.area == (inFront ? portal.front : portal.back);
        if (!portal.passesLight() || !isOwn || !local.overlaps({-portal.halfSize, portal.halfSize})) return false;
        place.portal = PortalId(index);
        return true;
    });
    return uvec2{SideCodes::encode(place)};
}

void GpuScene::setPose(const Pose& pose) {
    const Scene& scene = *level_.scene;
    DrawList lists;
    std::vector<DrawnTriangle> triangles = movingTriangles_;
    auto batch = moving_.batches.begin();
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (instance.role == Role::Static) continue;
        const bool mirrored = isMirrored(instance, pose);
        const std::optional<AreaId> forced = level_.forcedAreas[i];
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            batch->bounds = {};
            const size_t firstVertex = lists.positions.size();
            lists.setVertices(firstVertex, scene, instance, primitive, pose);
            for (size_t v = firstVertex; v < lists.positions.size(); ++v) batch->bounds.add(lists.positions[v]);
            const bool outdoors =
                !level_.areas->partTree().any(batch->bounds) && !level_.areas->portalTree().any(batch->bounds);
            const auto place = [&](size_t t) {
                DrawnTriangle& drawn = triangles[batch->first + t];
                if (mirrored) std::swap(drawn.corners[1], drawn.corners[2]);
                const uvec2 sides = batch->isSky         ? uvec2{kSkyArea}
                                    : forced || outdoors ? uvec2{SideCodes::encode({forced.value_or(AreaId::Exterior)})}
                                                         : sidesOfMoving(lists.cornersOf(drawn));
                drawn.front = sides.x;
                drawn.back = sides.y;
                if (i < hiddenInstances_.size() && hiddenInstances_[i]) drawn.bone |= kHiddenBit;
            };
            parallelFor(batch->count, place);
            ++batch;
        }
    }
    moving_.triangles.write(lists, triangles);
}

void GpuScene::hide(const DrawList& surfaces, const std::vector<bool>& instances) {
    hiddenInstances_ = instances;
    std::vector<DrawnTriangle> triangles = surfaces.triangles;
    for (size_t t = 0; t < triangles.size() && !instances.empty(); ++t)
        if (instances[surfaces.instances[t]]) triangles[t].bone |= kHiddenBit;
    fixed_.triangles.write(surfaces, triangles, true);
}

void GpuScene::drawBatches(const Geometry& geometry, const std::vector<const Batch*>& batches, Pass pass) const {
    const bool bothSides = pass == Pass::FixedShadow || pass == Pass::MovingShadow;
    for (auto next = batches.begin(); next != batches.end();) {
        const Batch& first = **next;
        std::vector<GpuTriangles::Range> ranges;
        for (; next != batches.end() && (*next)->material == first.material && (*next)->showsBacks == first.showsBacks;
             ++next)
            ranges.push_back({(*next)->first, (*next)->count});
        materials_->bind(first.material);
        const GLboolean emits = level_.scene->materials[first.material].emissive != vec3{0};
        if (pass == Pass::Opaque) glColorMaski(1, emits, emits, emits, emits);
        (bothSides || first.showsBacks ? glDisable : glEnable)(GL_CULL_FACE);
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
    const bool shadow = pass == Pass::FixedShadow || pass == Pass::MovingShadow;
    const std::array<vec4, 4> sides = sidesOf(clipFromWorld);
    size_t triangles = 0;
    glBindVertexArray(noAttributes_.id());
    bindCuts();
    for (const Geometry* geometry : {&fixed_, &moving_}) {
        if (shadow && (pass == Pass::FixedShadow) != (geometry == &fixed_)) continue;
        if (pass == Pass::Backs && geometry != &fixed_) continue;
        std::vector<const Batch*> batches;
        const bool isCulled = !shadow && geometry == &fixed_;
        for (size_t i = 0; i < (isCulled ? shown_.size() : geometry->batches.size()); ++i) {
            const Batch& batch = geometry->batches[isCulled ? shown_[i] : i];
            const Material& material = level_.scene->materials[batch.material];
            const bool wanted = shadow ? !material.clear && !batch.isSky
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
