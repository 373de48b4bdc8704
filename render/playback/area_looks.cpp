#include "render/playback/area_looks.h"

#include <algorithm>

#include <nlohmann/json.hpp>
#include "base/parallel.h"
#include "level/lights/daylight.h"
#include "level/lights/lamplight.h"
#include "render/playback/looks.h"
#include "scene/pieces.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

/// The medians over an area's cells, of the faces that look along its first two axes.
struct Daylit {
    float ambient;
    float sunBounce;  ///< as luminance
};

float quantileOf(std::vector<float> values, float fraction) {
    const auto at = values.begin() + ptrdiff_t(fraction * float(values.size()));
    std::ranges::nth_element(values, at);
    return *at;
}

/// Nothing if the area has no cells of its own.
std::optional<Daylit> daylightIn(const Bake& bake, size_t area, vec3 sunColor) {
    constexpr size_t kFaces = 4;
    const LsaoGrid& grid = bake.layout->grids[area];
    const CellSampler cells = bake.sampler();
    std::vector<float> ambients;
    std::vector<float> bounces;
    for (size_t b = grid.bricks.w; grid.outdoors == 0 && b < grid.bricks.w + brickCountOf(grid); ++b) {
        const LsaoBrick& brick = bake.layout->bricks[b];
        for (uint i = 0; i < cellCountOf(brick); ++i)
            std::copy_n(cells.faces(brick.firstCell + i).begin(), kFaces, std::back_inserter(ambients));
        const std::span<const uint> colors = colorsOfBrick(*bake.layout, bake.layer(kLsaoSunLayer), b);
        for (size_t i = 0; i < colors.size(); ++i)
            if (i % 6 < kFaces) bounces.push_back(luminance(lsaoDecodeColor(colors[i]) * sunColor));
    }
    if (ambients.empty()) return {};
    bounces.resize(ambients.size());  // with the dark bricks
    return Daylit{quantileOf(std::move(ambients), 0.5f), quantileOf(std::move(bounces), 0.5f)};
}

/// x is the lamplight that a room is exposed for, and y is how much darker than usual its surfaces are.
vec2 lamplightIn(const std::vector<Lamplight::Sample>& samples) {
    constexpr float kLitPart = 0.65f;  // lamps light in pools, and the eye goes to those
    constexpr float kUsualAlbedo = 0.3f;
    constexpr float kMinAlbedo = 0.02f;
    if (samples.empty()) return {0, 1};
    std::vector<float> lights;
    float albedo = 0;
    for (const Lamplight::Sample& sample : samples) {
        lights.push_back(sample.light);
        albedo += sample.hit.albedo / float(samples.size());
    }
    return {quantileOf(std::move(lights), kLitPart), std::clamp(albedo, kMinAlbedo, kUsualAlbedo) / kUsualAlbedo};
}

// A room that lives on its lamps is exposed for its textures too: a game's are often far darker than paint, as its
// lamps are tuned to them.
std::vector<std::optional<Brightness>> brightnessOfAreas(const Level& level, const Tracer& tracer, const Bake& bake,
                                                         const RenderSettings& settings,
                                                         const std::vector<bool>& wanted) {
    const Daylight day = daylightOf(settings, level.sun);
    const float sky = luminance(day.skyColor);
    const Daylight::Factors factors = day.factorsFor(bake.layer(kLsaoSunLayer));
    const Lamplight lamplight{level, tracer, bake, settings.lampIntensity, wanted};
    std::vector<std::optional<Brightness>> areas(bake.areas->names().size());
    parallelFor(areas.size(), [&](size_t area) {
        const std::optional<Daylit> baked = wanted[area] ? daylightIn(bake, area, factors.sunLayer) : std::nullopt;
        if (!baked) return;
        const vec2 lamps = lamplightIn(lamplight.samplesOf(AreaId(area)));
        const float daylight = luminance(factors.ambient) * baked->ambient + baked->sunBounce;
        if (!(daylight + lamps.x > 0)) {
            areas[area] = {baked->ambient};
            return;
        }
        Brightness brightness = Brightness::of(daylight, lamps.x, sky);
        brightness.value *= std::pow(lamps.y, brightness.lampShare);
        areas[area] = brightness;
    });
    return areas;
}

std::vector<std::vector<Triangle>> facesByArea(const AreaMap& map, const std::vector<bool>& wanted) {
    std::vector<std::vector<Triangle>> faces(map.names().size());
    for (const AreaPart& part : map.parts())
        if (wanted[size_t(part.area)])
            std::ranges::copy(part.shape.triangles(), std::back_inserter(faces[size_t(part.area)]));
    return faces;
}

/// The area's own shape if it is one volume; otherwise the box round it, if it fills most of that, or else all its
/// parts.
PlacedShape shapeOver(const std::vector<const Polyhedron*>& parts) {
    std::vector<Triangle> faces;
    float capacity = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
        // Parts that shared an edge would be welded into one.
        std::ranges::copy(parts[i]->grown(0.0003f * float(i % 64)).triangles(), std::back_inserter(faces));
        capacity += parts[i]->volume();
    }
    const mat3 axes = dominantFrame(faces);
    const Box box = boundsIn(axes, faces);
    const vec3 size = box.size();
    for (Triangle& face : faces)
        for (vec3& corner : face.corners) corner = corner * axes - box.centre();
    if (capacity > 0.9f * size.x * size.y * size.z) return {axes * box.centre(), axes, BoxShape{size}};
    return {axes * box.centre(), axes, MeshShape{faces}};
}

}  // namespace

std::vector<Look> looksFromLight(const Level& level, const Tracer& tracer, const Bake& bake,
                                 const RenderSettings& settings, std::optional<AreaId> only) {
    constexpr float kMaxStops = 8;
    constexpr float kVeil = 0.12f;
    const AreaMap& map = *bake.areas;
    std::vector<bool> wanted(map.names().size(), !only);
    if (only) wanted[size_t(*only)] = true;
    for (const Portal& portal : map.portals())
        if (portal.back == only || portal.front == only)
            wanted[size_t(portal.back)] = wanted[size_t(portal.front)] = true;
    const std::vector<std::optional<Brightness>> areas = brightnessOfAreas(level, tracer, bake, settings, wanted);

    // What lies beyond each area's portals, weighed by their size.
    std::vector<vec2> beyond(areas.size());
    for (const Portal& portal : map.portals())
        for (const auto& [own, other] : {std::pair{portal.back, portal.front}, {portal.front, portal.back}})
            if (portal.passesLight())
                beyond[size_t(own)] += vec2{areas[size_t(other)].value_or(Brightness{1}).value, 1} *
                                       (portal.halfSize.x * portal.halfSize.y);

    const auto faces = facesByArea(map, wanted);
    std::vector<Look> looks(areas.size());
    for (size_t area = 1; area < looks.size(); ++area) {
        const std::optional<Brightness> brightness = areas[area];
        if (!brightness) continue;
        const float own = std::max(brightness->value, 1e-9f);
        const float contrast =
            beyond[area].x > 0 ? std::clamp(std::log2(beyond[area].x / beyond[area].y / own), 0.0f, kMaxStops) : 0;
        // Nothing in the room itself may count as distant.
        const float across = length(boundsIn(dominantFrame(faces[area]), faces[area]).size());
        looks[area] = {.exposure = brightness->exposure(kMaxStops),
                       .farDistance = std::max(across, 1.0f),
                       .glare = std::min(0.25f * contrast, 1.5f),
                       .bloom = std::min(0.015f * contrast, 0.08f),
                       .veil = kVeil,
                       .transition = 0.6f};
    }
    return looks;
}

AreaLooks::AreaLooks(const Level& level, const Tracer& tracer, std::shared_ptr<const Bake> bake,
                     const RenderSettings& settings)
    : level_{level}, tracer_{tracer}, bake_{std::move(bake)}, settings_{settings} {}

void AreaLooks::setDoors(const std::vector<float>& doors) {
    if (!doors.empty() && !doors_) doors_.emplace(*bake_);
    if (!doors_ || !doors_->set(doors)) return;
    known_.clear();
    local_ = nullptr;
}

Look AreaLooks::at(AreaId area, vec3 point, const std::vector<float>& doors) {
    Look look = of(area, doors);
    if (size_t(area) >= level_.areas->names().size()) return look;  // a moving room is small
    if (!local_)
        local_ = std::make_unique<LocalExposure>(level_, tracer_.withDoors(doors), doors_ ? doors_->bake() : *bake_,
                                                 settings_);
    look.exposure = local_->at(area, point, look.exposure);
    return look;
}

Look AreaLooks::of(AreaId area, const std::vector<float>& doors) {
    setDoors(doors);
    if (area == AreaId::Exterior) return {};
    if (!known_.contains(area) && size_t(area) >= level_.areas->names().size()) known_[area] = ofMovingRoom(area);
    if (!known_.contains(area))
        known_[area] = looksFromLight(level_, tracer_.withDoors(doors), doors_ ? doors_->bake() : *bake_, settings_,
                                      area)[size_t(area)];
    return known_[area];
}

Look AreaLooks::ofMovingRoom(AreaId area) const {
    const auto after = std::ranges::upper_bound(level_.movingRooms, uint(area), {}, &MovingRoom::firstArea);
    const auto index = size_t(after - level_.movingRooms.begin()) - 1;
    const MovingRoom& room = level_.movingRooms[index];
    if (index >= bake_->movingRooms.size() ||
        bake_->movingRooms[index].bake->areas->names() != room.level->areas->names())
        return {};
    const auto own = AreaId(uint(area) - room.firstArea + 1);
    return looksFromLight(*room.level, Tracer{*room.level}, *bake_->movingRooms[index].bake, settings_,
                          own)[size_t(own)];
}

std::vector<NewVolume> inferSceneBoxes(const Level& level, const Tracer& tracer, const Bake& bake,
                                       const RenderSettings& settings) {
    const std::vector<Look> looks = looksFromLight(level, tracer, bake, settings);
    const SceneBoxes present{level.scene->sceneBoxes};
    std::vector<std::vector<const Polyhedron*>> parts(looks.size());
    for (const AreaPart& part : level.areas->parts()) parts[size_t(part.area)].push_back(&part.shape);

    std::vector<NewVolume> boxes;
    for (size_t area = 1; area < looks.size(); ++area) {
        const Polyhedron& largest = *std::ranges::max(parts[area], {}, &Polyhedron::volume);
        if (present.choose(largest.pointInside(largest.bounds().centre(), kGrowth), SceneBoxes::kNone) !=
            SceneBoxes::kNone)
            continue;
        Look look = looks[area];
        for (const LookKey& key : kLookKeys) look.*key.value = float(rounded(look.*key.value, 100));
        boxes.push_back({.kind = VolumeKind::SceneBox,
                         .name = level.areas->names()[area],
                         .placed = shapeOver(parts[area]),
                         .look = look});
    }
    return boxes;
}

}  // namespace lt
