#include "render/playback/local_exposure.h"

#include "base/parallel.h"
#include "base/spiral.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

constexpr float kSpacing = 2;  // metres between the lattice's points
constexpr float kUsualAlbedo = 0.3f;

}  // namespace

// As the day fades, the exposure outdoors stays, and so does that of a room which lives on daylight: both grow dark
// together. A room that lives on its lamps is exposed for those at any hour.
Brightness Brightness::of(float daylight, float lamplight, float sky) {
    const float all = daylight + lamplight;
    const float share = all > 0 ? lamplight / all : 0;
    return {all / glm::mix(sky > 0 ? sky : kDaySky, kDaySky, share), share};
}

float Brightness::exposure(float maxStops) const {
    constexpr float kWellLit = 0.5f;
    constexpr float kAdaptation = 0.85f;     // of the stops by which a place is darker; the rest is left to be seen
    constexpr float kMaxStopsForLamps = 12;  // either way, as exporters disagree by that much about their units
    const vec2 range = mix(vec2{0, maxStops}, vec2{-kMaxStopsForLamps, kMaxStopsForLamps}, lampShare);
    return std::clamp(kAdaptation * std::log2(kWellLit / std::max(value, 1e-9f)), range.x, range.y);
}

LocalExposure::LocalExposure(const Level& level, Tracer tracer, const Bake& bake, const RenderSettings& settings)
    : level_{level},
      tracer_{std::move(tracer)},
      cells_{bake.sampler()},
      day_{daylightOf(settings, level.sun)},
      factors_{day_.factorsFor(bake.layer(kLsaoSunLayer))},
      lamplight_{level, tracer_, bake, settings.lampIntensity, std::vector(level.areas->names().size(), false)} {}

std::optional<vec3> LocalExposure::airNear(const Node& node) const {
    constexpr int kTries = 24;
    const auto& [area, x, y, z] = node;
    Random random{1};
    for (int i = 0; i < kTries; ++i) {
        const float reach = 0.1f + 0.5f * float(i) / kTries;
        const vec3 point = (vec3{x, y, z} + randomDirection(random) * reach) * kSpacing;
        if (level_.areas->placeAt(point).area == area && tracer_.isAir(point)) return point;
    }
    return {};
}

LocalExposure::Sample LocalExposure::sample(const Hit& hit, Random& random) const {
    constexpr int kShadowRays = 4;
    const vec3 point = hit.point + hit.normal * kLift;
    const float daylight =
        luminance(factors_.ambient * cells_.ambient(hit.place, hit.point, hit.normal) +
                  factors_.sunLayer * cells_.layerLight(kLsaoSunLayer, hit.place, hit.point, hit.normal));
    float fromLamps = 0;
    for (int i = 0; i < kShadowRays; ++i) fromLamps += lamplight_.leaving(hit, random) / kShadowRays;
    const vec3 sun = day_.sunColor * DirectLight{tracer_, true}.fromLamp(day_.unitSun(), point, hit.normal,
                                                                         hit.place.area, random.bits());
    // A game's textures are often far darker than paint, as its light is tuned to them.
    const float albedo = std::max(hit.albedo, kUsualAlbedo);
    return {daylight * hit.albedo / albedo, fromLamps / albedo, hit.albedo * (daylight + luminance(sun)) + fromLamps};
}

// The middle of what is seen sets the exposure, the darkest part lifts it, and the brightest holds it down.
std::optional<float> LocalExposure::exposureAt(const Node& node) const {
    constexpr int kRays = 192;
    constexpr float kMaxRise = 0.6f;     // the sine of the steepest ray, as people look about them more than up
    constexpr vec2 kMiddle{0.2f, 0.8f};  // of the rays, from the darkest
    constexpr float kHighlights = 0.92f;
    constexpr float kBrightestHighlight = 3;  // times white
    constexpr float kMaxHeldStops = 2;
    constexpr float kShadows = 0.15f;
    constexpr float kDarkestShadow = 0.008f;
    constexpr float kMaxLiftedStops = 1.5f;
    constexpr float kMaxStops = 12;
    const std::optional<vec3> eye = airNear(node);
    if (!eye) return {};
    Random random{1};
    std::vector<Sample> samples;
    std::vector<float> radiances;
    for (int i = 0; i < kRays; ++i) {
        const vec3 way = spiralOnSphere(i, kRays, -kMaxRise, kMaxRise);
        const Hit hit = tracer_.trace(*eye, {way.x, way.z, way.y}, random.bits());
        if (hit.kind == Hit::Kind::Sky) radiances.push_back(luminance(day_.horizonColor));
        if (hit.kind != Hit::Kind::Front) continue;
        const Sample seen = sample(hit, random);
        radiances.push_back(seen.radiance);
        if (seen.daylight + seen.lamplight > 0) samples.push_back(seen);
    }
    if (samples.size() < kRays / 8) return {};

    std::ranges::sort(samples, {}, [](const Sample& seen) { return seen.daylight + seen.lamplight; });
    const ivec2 middle{kMiddle * float(samples.size())};
    vec2 sums{0};  // of the stops and of the lamps' share
    for (int i = middle.x; i < middle.y; ++i) {
        const float light = samples[i].daylight + samples[i].lamplight;
        sums += vec2{std::log2(light), samples[i].lamplight / light};
    }
    const vec2 mean = sums / float(middle.y - middle.x);
    const float light = std::exp2(mean.x);
    const Brightness brightness = Brightness::of(light * (1 - mean.y), light * mean.y, luminance(day_.skyColor));
    float stops = brightness.exposure(kMaxStops);

    std::ranges::sort(radiances);
    const auto radianceAt = [&](float part) {
        return std::max(radiances[size_t(part * float(radiances.size()))], 1e-9f);
    };
    const float dusk = light / (brightness.value * kDaySky);  // the shadows too grow dark with the day
    stops = std::clamp(std::min(std::log2(dusk * kDarkestShadow / radianceAt(kShadows)), kMaxStops), stops,
                       stops + kMaxLiftedStops);
    const float highlight = radianceAt(kHighlights);
    return std::clamp(std::max(std::log2(kBrightestHighlight / highlight), std::min(stops, 0.0f)),
                      stops - kMaxHeldStops, stops);
}

float LocalExposure::at(AreaId area, vec3 point, float ofArea) {
    constexpr float kAreaWeight = 0.01f;
    constexpr vec2 kShelteredToOpen{0.15f, 0.5f};  // the ambient from above
    constexpr vec2 kNightToDay{0.02f, 0.2f};       // of the day's sky
    constexpr size_t kMaxKnown = 1 << 16;
    // Under the open sky the exposure is 0, which all others are relative to. At night, lamps light a yard as a room.
    const auto openness = [&] {
        const bool hasLamplight = cells_.lsaoLampWords[0] != kDarkLayer;
        return glm::smoothstep(kShelteredToOpen.x, kShelteredToOpen.y, cells_.ambient({}, point, {0, 1, 0})) *
               (hasLamplight ? glm::smoothstep(kNightToDay.x, kNightToDay.y, luminance(day_.skyColor) / kDaySky) : 1);
    };
    const float shelter = area != AreaId::Exterior ? 1 : 1 - openness();
    if (shelter == 0) return ofArea;
    if (known_.size() > kMaxKnown) known_.clear();

    const ivec3 first{floor(point / kSpacing)};
    const vec3 past = fract(point / kSpacing);
    std::array<const std::optional<float>*, 8> corners{};
    std::vector<std::pair<const Node, std::optional<float>>*> missing;
    for (int corner = 0; corner < 8; ++corner) {
        const ivec3 at = first + lsaoCornerOffset(corner);
        const auto [entry, isNew] = known_.try_emplace({area, at.x, at.y, at.z});
        if (isNew) missing.push_back(&*entry);
        corners[corner] = &entry->second;
    }
    if (!missing.empty())
        parallelFor(missing.size(), [&](size_t i) { missing[i]->second = exposureAt(missing[i]->first); });

    vec2 sum = vec2{ofArea, 1} * kAreaWeight;
    for (int corner = 0; corner < 8; ++corner) {
        const vec3 weights = 1.0f - abs(past - vec3{lsaoCornerOffset(corner)});
        if (const std::optional<float> stops = *corners[corner])
            sum += vec2{*stops, 1} * (weights.x * weights.y * weights.z);
    }
    return glm::mix(ofArea, sum.x / sum.y, shelter);
}

}  // namespace lt
