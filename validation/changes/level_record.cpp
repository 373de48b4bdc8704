#include "validation/changes/level_record.h"

#include <xxhash.h>

#include <numeric>

#include "air/air_map.h"
#include "base/parallel.h"
#include "level/lights/daylight.h"
#include "level/lights/direct_light.h"
#include "level/trace/sampling.h"
#include "lsao/door_state.h"
#include "validation/area_patches.h"
#include "validation/changes/registration.h"

namespace lt {
namespace {

std::vector<vec3> sampleAir(const Level& level, const Tracer& tracer, const Walls& walls, AreaId room, const Box& box) {
    constexpr size_t kPoints = 64;
    constexpr int kMaxTries = 20000;
    constexpr vec3 kSteps{0.8191725f, 0.6710436f, 0.5497005f};  // an even sequence (Roberts, 2018)
    std::vector<vec3> points;
    for (int i = 0; i < kMaxTries && points.size() < kPoints && !box.empty(); ++i) {
        const vec3 point = mix(box.min, box.max, vec3{fract(0.5 + double(i) * dvec3{kSteps})});
        if (spaceAt(level, point) == room && tracer.isAir(point) && !walls.nearest(point, kMinOpeningWidth))
            points.push_back(point);
    }
    // A good view is one of much of the room, from well clear of everything.
    std::vector<float> views;
    for (const vec3 eye : points) {
        const auto isSeen = [&](vec3 other) {
            return other == eye || !tracer.isBlocked(eye, normalize(other - eye), distance(other, eye));
        };
        const float clearance =
            distance(eye, walls.nearest(eye, kMaxClearance).value_or(eye + vec3{0, kMaxClearance, 0}));
        views.push_back(float(std::ranges::count_if(points, isSeen)) * std::sqrt(clearance));
    }
    if (!points.empty()) std::swap(points[0], points[std::ranges::max_element(views) - views.begin()]);
    return points;
}

/// Nothing if the room's own air is behind the point, as it is behind furniture, or none at all.
std::optional<WallSample> sampleThrough(const Level& level, const Walls& walls, AreaId room, vec3 point, vec3 normal) {
    constexpr float kStep = 0.03f;
    constexpr int kMaxSteps = 100;
    for (int step = 1; step <= kMaxSteps; ++step) {
        const float depth = kStep * float(step);
        const std::optional<AreaId> beyond = spaceAt(level, point - normal * depth);
        if (!beyond) continue;
        if (beyond == room || !walls.caster().isBlocked(point + normal * kLift, -normal, depth)) return {};
        return WallSample{point, normal, depth, *beyond};
    }
    return {};
}

void sampleWalls(const Level& level, const Walls& walls, AreaId area, std::span<const Triangle> patches, size_t count,
                 RoomRecord& room) {
    constexpr float kMinSpacing = 0.4f;
    room.wallSpacing = std::max(float(std::sqrt(surfaceOf(patches) / double(count))), kMinSpacing);
    const auto evenly = [taken = 0]() mutable { return fract(0.5f + float(taken++) * vec2{0.7548777f, 0.5698403f}); };
    for (const auto [point, normal] : spreadPoints(patches, room.wallSpacing * room.wallSpacing, evenly))
        if (const auto sample = sampleThrough(level, walls, area, point, normal)) room.walls.push_back(*sample);
}

uint hashOfMesh(const Mesh& mesh) {
    uint hash = 0;
    for (const Primitive& primitive : mesh.primitives) {
        for (const Vertex& vertex : primitive.vertices) hash = XXH32(&vertex.position, sizeof vertex.position, hash);
        hash = XXH32(primitive.indices.data(), primitive.indices.size() * sizeof(uint), hash);
    }
    return hash;
}

}  // namespace

Box OpeningBox::boundsIn(const mat3& frame) const {
    Box box;
    for (int corner = 0; corner < 8; ++corner)
        box.add((centre + axes * Box{-halfSize, halfSize}.corner(corner)) * frame);
    return box;
}

OpeningBox RigidMove::operator()(OpeningBox box) const {
    box.axes = turn * box.axes;
    box.centre = (*this)(box.centre);
    return box;
}

RoomLight::RoomLight(const Level& lit, const Tracer& openTracer, const Bake& bake, const RenderSettings& settings)
    : level{lit},
      tracer{openTracer.withDoors(std::vector<float>(lit.areas->doors().size()))},
      bake_{withDoors(bake, std::vector<float>(lit.areas->doors().size()))},
      cells_{bake_.sampler()},
      lamps_{lit.lamps} {
    for (PlacedLamp& lamp : lamps_) lamp.color *= settings.lampIntensity;
}

float RoomLight::baked(Place place, vec3 point, vec3 normal) const {
    return kDaySky * cells_.ambient(place, point, normal) +
           luminance(cells_.layerLight(kLsaoLampLayer, place, point, normal));
}

float RoomLight::inAir(vec3 point) const {
    constexpr float kFaint = 1e-7f;
    const Place place = level.areas->placeAt(point);
    float light = 0;
    for (int face = 0; face < 6; ++face)
        light += baked(place, point, mat3{1}[face / 2] * (face % 2 == 0 ? 1.0f : -1.0f)) / 6;
    // A sphere catches a quarter of the light that its surface would if it faced the lamp.
    const DirectLight direct{tracer, true};
    for (const PlacedLamp& lamp : lamps_)
        if (const vec4 arriving = lampAt(lamp.shape, point); arriving.w * maxOf(lamp.color) > kFaint)
            light += luminance(direct.fromLamp(lamp, point, vec3{arriving}, place.area, 0)) / 4;
    return light;
}

float RoomLight::onSurface(const Hit& hit) const {
    constexpr size_t kMaxShadowRays = 4;
    const DirectLight direct{tracer, true};
    const size_t rays = std::min(lamps_.size(), kMaxShadowRays);
    const vec3 from = hit.point + hit.normal * kLift;
    Random random{seedAt(hit.point)};
    float light = baked(hit.place, hit.point, hit.normal);
    for (size_t i = 0; i < rays; ++i)
        light += luminance(direct.fromAnyLamp(lamps_, from, hit.normal, hit.place.area, random)) / float(rays);
    return light;
}

float meanLight(std::vector<float> light) {
    constexpr size_t kOneIn = 20;
    if (light.empty()) return 0;
    std::ranges::sort(light, std::greater{});
    std::fill_n(light.begin(), light.size() / kOneIn, light[light.size() / kOneIn]);
    return std::reduce(light.begin(), light.end()) / float(light.size());
}

std::optional<AreaId> spaceAt(const Level& level, vec3 point) {
    const int air = level.air->at(point);
    if (air == kSolidAir || air == kHiddenAir) return {};
    return level.areas->placeAt(point).area;
}

OpeningBox measureOpening(const Tracer& tracer, const Portal& portal) {
    constexpr int kRays = 2048;
    int open = 0;
    Box extent;
    for (int i = 0; i < kRays; ++i) {
        const vec2 at = (2.0f * fract(0.5f + float(i) * vec2{0.7548777f, 0.5698403f}) - 1.0f) * vec2{portal.halfSize};
        const Hit hit = tracer.trace(portal.toWorld({at, -portal.halfSize.z}), portal.axes[2]);
        if (hit.distance < 2 * portal.halfSize.z || hit.kind == Hit::Kind::SolidBack) continue;
        ++open;
        extent.add(vec3{at, 0});
    }
    OpeningBox box{portal.axes, portal.centre, portal.halfSize,
                   4 * portal.halfSize.x * portal.halfSize.y * float(open) / kRays};
    // Inference has got a ball through its portals, though perhaps by no straight way.
    if (constexpr float kBall = kMinOpeningWidth * kMinOpeningWidth; box.area < kBall && portal.isInferred) {
        box.area = kBall;
    } else if (open > 0) {
        box.centre = portal.toWorld(extent.centre());
        box.halfSize = {vec2{extent.size()} / 2.0f, portal.halfSize.z};
    }
    return box;
}

std::vector<PieceRecord> piecesOf(const Level& level, const RigidMove& move) {
    const Scene& scene = *level.scene;
    const Geometry& geometry = *level.geometry;
    std::vector<uint> hashes(scene.meshes.size());
    parallelFor(hashes.size(), [&](size_t i) { hashes[i] = hashOfMesh(scene.meshes[i]); });
    std::vector<double> cutAway(scene.instances.size());
    for (size_t f = 0; f < geometry.facets.size(); ++f)
        if (const Surface& surface = geometry.surfaceOf(FacetId(f)); surface.isCutOut)
            cutAway[surface.instance] -=
                triangleOf(geometry.facets[f]).area() * float(SideCodes::facetCoverage(geometry.facets[f].bits)) / 255;
    return parallelCollect<PieceRecord>(scene.instances.size(), 64, [&](size_t i, std::vector<PieceRecord>& list) {
        const auto [first, last] = geometry.surfacesOf(InstanceId(i));
        PieceRecord piece{.meshHash = hashes[scene.instances[i].mesh]};
        dvec3 sum{0};
        double area = -cutAway[i];
        for (const Surface& surface : std::span{geometry.surfaces}.subspan(first, last - first)) {
            if (surface.kind == kPane) continue;
            ++piece.triangles;
            area += surface.isCutOut ? 0 : surface.triangle.area();
            for (const vec3 corner : surface.triangle.corners) {
                piece.bounds.add(move(corner));
                sum += move(corner);
            }
        }
        if (piece.triangles == 0) return;
        piece.name = scene.nodeName(scene.instances[i].node);
        piece.centre = sum / (3.0 * piece.triangles);
        piece.area = float(area);
        list.push_back(std::move(piece));
    });
}

LevelRecord recordLevel(const RoomLight& light, const Progress& progress) {
    constexpr size_t kWallSamplesInAll = 60000;
    const Level& level = light.level;
    const AreaMap& areas = *level.areas;
    const Walls& walls = airMapOf(*level.geometry, progress).walls;
    LevelRecord record{.origin = level.scene->origin, .pieces = piecesOf(level), .keyTriangles = keyTrianglesOf(level)};
    record.openings = parallelCollect<OpeningBox>(areas.portals().size(), 8, [&](size_t i, auto& list) {
        if (areas.portals()[i].joinsAreas()) list.push_back(measureOpening(light.tracer, areas.portals()[i]));
    });

    const std::vector<std::vector<Triangle>> patches = patchesByArea(level);
    std::vector<Box> bounds(patches.size());
    for (const AreaPart& part : areas.parts()) bounds[size_t(part.area)].add(part.shape.bounds());
    const size_t wallSamples = std::clamp<size_t>(kWallSamplesInAll / patches.size(), 64, 256);
    record.rooms.resize(patches.size());
    record.rooms[0].name = areas.names()[0];
    parallelFor(patches.size() - 1, progress, "recording the rooms", [&](size_t i) {
        const auto area = AreaId(i + 1);
        RoomRecord& room = record.rooms[i + 1];
        room.name = areas.name(area);
        room.points = sampleAir(level, light.tracer, walls, area, bounds[i + 1]);
        for (const vec3 point : room.points) room.light.push_back(light.inAir(point));
        sampleWalls(level, walls, area, patches[i + 1], wallSamples, room);
    });
    return record;
}

}  // namespace lt
