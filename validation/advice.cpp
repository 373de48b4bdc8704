#include "validation/advice.h"

#include <fmt/format.h>

#include <set>

#include "level/trace/sampling.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// Whether its node's name would not help anyone to find a place in the instance.
bool needsMeshName(const Level& level, InstanceId instance) {
    const Scene& scene = *level.scene;
    const int node = scene.instances[instance].node;
    const std::string name = scene.nodeName(node);
    if (name == scene.nodeName(-1)) return true;
    // An unnamed node goes by an ancestor's name, which may be that of the whole level.
    size_t surfaces = 0;
    std::set<int> materials;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        if (scene.nodeName(scene.instances[i].node) != name) continue;
        const auto [first, last] = level.geometry->surfacesOf(InstanceId(i));
        surfaces += last - first;
        for (const Primitive& primitive : scene.meshes[scene.instances[i].mesh].primitives)
            materials.insert(primitive.material);
    }
    return 2 * surfaces > level.geometry->surfaces.size() && (materials.size() > 1 || scene.nodes[node].name.empty());
}

std::string nameOfSurface(const Level& level, const Surface& surface) {
    const Scene& scene = *level.scene;
    const Instance& instance = scene.instances[surface.instance];
    if (!needsMeshName(level, surface.instance)) return fmt::format("'{}'", scene.nodeName(instance.node));
    const auto label = [](const std::string& name, int index) {
        return name.empty() ? std::to_string(index) : fmt::format("'{}'", name);
    };
    const Primitive& primitive = level.geometry->primitiveOf(surface);
    std::string mesh = "mesh " + label(scene.meshes[instance.mesh].name, instance.mesh);
    if (!primitive.hasOwnMaterial) return mesh;
    return fmt::format("{} (material {})", mesh, label(scene.materials[primitive.material].name, primitive.material));
}

/// One of the two surfaces that a crack lies between.
struct CrackSide {
    const Surface* surface;
    vec3 point;
    vec3 closing;  ///< the way that it would have to go
};

/// The nearest two that face each other across it.
std::optional<std::array<CrackSide, 2>> sidesOfCrack(const Level& level, vec3 middle, float width) {
    std::vector<CrackSide> near;
    const Box around = Box{middle, middle}.grown(2 * width);
    for (const Surface& surface : level.geometry->surfaces) {
        if (!surface.triangle.bounds().overlaps(around) || !surface.stopsLight()) continue;
        const vec3 offset = surface.triangle.offsetFrom(middle);
        if (length(offset) > 1e-5f && length(offset) < 2 * width)
            near.push_back({&surface, middle + offset, -normalize(offset)});
    }
    std::ranges::stable_sort(near, {}, [&](const CrackSide& side) { return distance(side.point, middle); });
    for (const CrackSide& first : near)
        for (const CrackSide& second : near)
            if (dot(first.closing, second.closing) < -0.9f) return std::array{first, second};
    return {};
}

/// Whether the piece runs into another at its far end by as much as it leaves open here, as one does that has slipped.
bool overlapsAtFarEnd(const Level& level, const CrackSide& side, float width) {
    constexpr float kFlush = 0.001f;
    const auto [first, last] = level.geometry->surfacesOf(side.surface->instance);
    float extent = 0;
    for (const Surface& surface : std::span{level.geometry->surfaces}.subspan(first, last - first))
        for (const vec3 corner : surface.triangle.corners)
            extent = std::max(extent, dot(side.point - corner, side.closing));
    const vec3 joint = side.point - side.closing * (extent - width);
    bool overlaps = false;
    level.geometry->caster->forEachFacetNear(joint, kFlush, [&](FacetId facet) {
        const Surface& other = level.geometry->surfaceOf(facet);
        overlaps |= other.instance != side.surface->instance && dot(other.triangle.normal(), side.closing) > 0.9f &&
                    length(other.triangle.offsetFrom(joint)) < kFlush;
    });
    return overlaps;
}

/// Whether the move would put the node on a round position in its parent, from one that is not. Kits are built on a
/// grid.
bool snapsToGrid(const Scene& scene, const Pose& rest, InstanceId instance, vec3 move) {
    constexpr double kGrid = 0.05;
    const Node& node = scene.nodes[scene.instances[instance].node];
    const dvec3 at = node.matrix ? dvec3{(*node.matrix)[3]} : node.transform.translation;
    const dvec3 step = node.parent < 0 ? dvec3{move} / scene.scale
                                       : inverse(glm::dmat3{rest.worldFromNode[node.parent]}) * dvec3{move};
    const auto offGrid = [&](dvec3 point) { return distance(point, round(point / kGrid) * kGrid); };
    return offGrid(at + step) < offGrid(at) / 2;
}

}  // namespace

std::string nameOfPiece(const Level& level, const std::string& node, vec3 point) {
    const Scene& scene = *level.scene;
    const Surface* nearest = nullptr;
    float least = kInfinity;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        if (scene.nodeName(scene.instances[i].node) != node) continue;
        const auto [first, last] = level.geometry->surfacesOf(InstanceId(i));
        for (const Surface& surface : std::span{level.geometry->surfaces}.subspan(first, last - first)) {
            if (surface.isDegenerate() || !surface.triangle.bounds().grown(least).contains(point)) continue;
            if (const float away = length(surface.triangle.offsetFrom(point)); away < least)
                std::tie(nearest, least) = std::pair{&surface, away};
        }
    }
    return nearest ? nameOfSurface(level, *nearest) : fmt::format("'{}'", node);
}

std::string nameOfDirection(vec3 direction) {
    constexpr float kAlongAxis = 0.99f;
    direction = normalize(direction);
    const int axis = largestAxis(abs(direction));
    const vec3 shown = round(direction * 100.0f) / 100.0f + 0.0f;
    if (std::abs(direction[axis]) < kAlongAxis)
        return fmt::format("along ({:.2f}, {:.2f}, {:.2f})", shown.x, shown.y, shown.z);
    if (axis == 1) return direction.y > 0 ? "up" : "down";
    return fmt::format("towards {}{}", direction[axis] > 0 ? '+' : '-', axis == 0 ? 'X' : 'Z');
}

std::string howToClose(const Level& level, const Finding& crack) {
    const auto sides = sidesOfCrack(level, crack.position, crack.width.value_or(0));
    if (!sides)
        return crack.nodes.empty() ? "Close it."
                                   : fmt::format("Close it in {}.", nameOfPiece(level, crack.nodes[0], crack.position));
    const float width = distance((*sides)[0].point, (*sides)[1].point);
    const Pose rest = restPose(*level.scene);
    const auto suspicionOf = [&](const CrackSide& side) {
        const auto [first, last] = level.geometry->surfacesOf(side.surface->instance);
        Box bounds;
        for (size_t s = first; s < last; ++s) bounds.add(level.geometry->surfaces[s].triangle.bounds());
        // Failing any other sign, the smaller piece gives way.
        return std::tuple{snapsToGrid(*level.scene, rest, side.surface->instance, side.closing * width),
                          overlapsAtFarEnd(level, side, width), -length(bounds.size())};
    };
    const std::array suspicions{suspicionOf((*sides)[0]), suspicionOf((*sides)[1])};
    const size_t chosen = suspicions[1] > suspicions[0] ? 1 : 0;
    const CrackSide& side = (*sides)[chosen];
    const CrackSide& other = (*sides)[1 - chosen];
    const std::string name = nameOfSurface(level, *side.surface);
    const std::string way = formatLength(width) + " " + nameOfDirection(side.closing);
    if (side.surface->instance == other.surface->instance)
        return fmt::format("Both its sides are in {}: move one edge {}, to meet the other.", name, way);
    const bool hasStrayed = std::get<0>(suspicions[chosen]) || std::get<1>(suspicions[chosen]);
    return fmt::format("{} {} {}{}, to meet {}.", hasStrayed ? "Move" : "Extend", name, hasStrayed ? "" : "by ", way,
                       nameOfSurface(level, *other.surface));
}

// Lines are tried through points all along the gap. Most lie in the plane of the slit, where a deep one lets them pass.
std::optional<DaylightView> daylightThrough(const Tracer& tracer, const Finding& finding) {
    constexpr int kTries = 4096;
    constexpr float kMinStandOff = 0.3f;
    constexpr float kBestStandOff = 2;
    constexpr float kLowSun = 0.1f;  // the sine of an elevation under which it is dim
    if (finding.kind != FindingKind::Crack || finding.trail.size() < 2) return {};
    std::optional<DaylightView> best;
    float bestScore = -kInfinity;
    Random random{1};
    for (int i = 0; i < kTries; ++i) {
        const Segment line = finding.gap.empty() ? Segment{finding.position, finding.position}
                                                 : finding.gap[size_t(i) % finding.gap.size()];
        const vec3 point = i % 2 == 0 ? finding.position : line.at(random.between(0.05f, 0.95f));
        const vec3 across = tracer.trace(point, randomDirection(random), 0, 2 * finding.width.value_or(0)).normal;
        vec3 out = randomDirection(random);
        out = normalize(out - across * dot(out, across) * (i % 4 < 3 ? 1.0f : 0.0f));
        if (!std::isfinite(out.x)) continue;
        const Hit outer = tracer.trace(point, out);
        const bool isSky = outer.kind == Hit::Kind::Sky;
        const bool isOutdoors =
            outer.kind == Hit::Kind::Front && outer.place.area == AreaId::Exterior && outer.distance > 1;
        if (!isSky && !isOutdoors) continue;
        const Hit inner = tracer.trace(point, -out);
        if (inner.kind != Hit::Kind::Front || inner.place.area == AreaId::Exterior || inner.distance < kMinStandOff)
            continue;
        const float standOff = std::min(0.85f * inner.distance, kBestStandOff);
        const vec3 eye = point - out * standOff;
        const bool isSunny = isSky && out.y > kLowSun;
        const float score = 4 * float(isSunny) + 2 * float(isSky) + standOff - std::abs(out.y - 0.4f) +
                            0.5f * float(point == finding.position) +
                            dot(-out, normalize(finding.trail.front() - finding.trail.back()));
        if (!(score > bestScore) || !tracer.isAir(eye)) continue;
        bestScore = score;
        best = {eye, point, isSunny ? std::optional{out} : std::nullopt};
    }
    return best;
}

RenderSettings withSunFrom(vec3 toSun, RenderSettings settings) {
    settings.sunAzimuth = glm::mod(glm::degrees(std::atan2(toSun.x, -toSun.z)), 360.0f);
    settings.sunElevation = glm::degrees(std::asin(std::clamp(toSun.y, -1.0f, 1.0f)));
    return settings;
}

}  // namespace lt
