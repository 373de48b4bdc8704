// A light with no shadow is recognised by its pattern: it must foretell the leaks' light, and no leak that is not
// there. The other causes are traced from a patch's brightest place. All then compete for each room's leaked light.
#include "validation/shots/causes.h"

#include <map>

#include "base/parallel.h"
#include "base/spiral.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// A pattern fits a reading within this factor. Its bounce, and the engine's own falloff, make the difference.
constexpr float kPatternSlack = 2.5f;
/// A constant light has neither, and many a leak is roughly even.
constexpr float kAmbientSlack = 1.4f;

/// A cause is enough that accounts for this share of a leak's light.
constexpr float kExplainedShare = 0.8f;

struct Pattern {
    LeakCause::Kind kind;
    std::function<float(const Surfel&)> lightOn;
    float slack = kPatternSlack;
};

float unshadowedLight(const PlacedLamp& lamp, const Surfel& surfel) {
    const vec4 arriving = lampAt(lamp.shape, surfel.point);
    return luminance(lamp.color) * arriving.w * std::max(dot(surfel.normal, vec3{arriving}), 0.0f);
}

bool fits(const ShotComparison& comparison, const Pattern& pattern, const Surfel& surfel) {
    const float foretold = pattern.lightOn(surfel) + comparison.truthOn(surfel);
    return foretold * pattern.slack > surfel.median && foretold < pattern.slack * surfel.reading.high;
}

/// Whether most of the leaks that such light would make are in the pictures.
bool isBorneOut(const ShotComparison& comparison, const Pattern& pattern) {
    size_t foretold = 0;
    size_t present = 0;
    for (const Surfel& surfel : comparison.surfels.all) {
        const float light = pattern.lightOn(surfel);
        if (!comparison.isTooBright(light, comparison.truthOn(surfel))) continue;
        ++foretold;
        present += size_t(surfel.reading.high * pattern.slack > light);
    }
    return foretold > 0 && 10 * present >= 9 * foretold;
}

double leakedLightOf(std::span<const Mismatch> patch) {
    double light = 0;
    for (const Mismatch& mismatch : patch) light += mismatch.excess * mismatch.surfel->size;
    return light;
}

/// The share of a patch's leaked light that lies on the surfels that pass the test.
float shareOf(std::span<const Mismatch> patch, const auto& test) {
    double passed = 0;
    for (const Mismatch& mismatch : patch)
        if (test(*mismatch.surfel)) passed += mismatch.excess * mismatch.surfel->size;
    return float(passed / leakedLightOf(patch));
}

/// Those of the engine's lamps that seem to have no shadow.
std::vector<const PlacedLamp*> unshadowedLamps(const ShotComparison& comparison) {
    const std::vector<PlacedLamp>& lamps = comparison.posed.lamps;
    return parallelCollect<const PlacedLamp*>(lamps.size(), 1, [&](size_t i, auto& list) {
        const auto lightOn = [&](const Surfel& surfel) {
            return comparison.gains.bySource[kLamps] * unshadowedLight(lamps[i], surfel);
        };
        if (isBorneOut(comparison, {LeakCause::Kind::UnshadowedLamp, lightOn})) list.push_back(&lamps[i]);
    });
}

std::vector<Pattern> patternsIn(const ShotComparison& comparison, const MismatchPatches& patches,
                                std::span<const PlacedLamp* const> lamps) {
    const vec4 gains = comparison.gains.bySource;
    PlacedLamp sun = comparison.posed.day.unitSun();
    sun.color = comparison.posed.day.sunColor * gains[kSun];
    std::vector<float> excesses;
    for (const std::vector<Mismatch>& patch : patches)
        for (const Mismatch& mismatch : patch) excesses.push_back(mismatch.excess);
    std::ranges::sort(excesses);
    const auto fromLamps = [=](const Surfel& surfel) {
        float light = 0;
        for (const PlacedLamp* lamp : lamps) light += gains[kLamps] * unshadowedLight(*lamp, surfel);
        return light;
    };
    std::vector<Pattern> patterns{
        {LeakCause::Kind::UnshadowedLamp, fromLamps},
        {LeakCause::Kind::UnshadowedSun, [sun](const Surfel& surfel) { return unshadowedLight(sun, surfel); }},
        {LeakCause::Kind::Ambient, [usual = excesses[excesses.size() / 2]](const Surfel&) { return usual; },
         kAmbientSlack}};
    std::erase_if(patterns, [&](const Pattern& pattern) { return !isBorneOut(comparison, pattern); });
    return patterns;
}

LeakCause lampCause(const PosedLevel& posed, const PlacedLamp& lamp, LeakCause::Kind kind) {
    const Scene& scene = *posed.level.scene;
    return {kind, scene.nodeName(scene.lamps[lamp.index].node), {lamp.shape.position}};
}

/// The pattern's light, if it fits most of the patch. `lamps` are those with no shadow.
std::optional<LeakCause> patternCause(const ShotComparison& comparison, const Pattern& pattern,
                                      std::span<const PlacedLamp* const> lamps, std::span<const Mismatch> patch) {
    if (shareOf(patch, [&](const Surfel& surfel) { return fits(comparison, pattern, surfel); }) <= kExplainedShare)
        return {};
    const Surfel& worst = *worstOf(patch).surfel;
    if (pattern.kind != LeakCause::Kind::UnshadowedLamp) return LeakCause{pattern.kind, "", {worst.point}};
    const auto lightOf = [&](const PlacedLamp* lamp) { return unshadowedLight(*lamp, worst); };
    return lampCause(comparison.posed, *std::ranges::max(lamps, {}, lightOf), pattern.kind);
}

float wholeLightAt(const ShotComparison& comparison, const PosedLevel& posed, const Receiver& receiver, int paths) {
    Random random{seedAt(receiver.point)};
    return comparison.gains(posed.directAt(receiver, 12, random) + posed.indirectAt(receiver, paths, random));
}

/// A shut door of the room, if opening the doors gives the patch its light.
std::optional<LeakCause> doorCause(const ShotComparison& comparison, const PosedLevel& opened, const Mismatch& worst) {
    const AreaMap& map = *opened.level.areas;
    const Portal* nearest = nullptr;
    for (const PortalId id : map.doors()) {
        const Portal& door = map.portals()[id];
        if (door.back != worst.surfel->area && door.front != worst.surfel->area) continue;
        if (!nearest || distance(door.centre, worst.surfel->point) < distance(nearest->centre, worst.surfel->point))
            nearest = &door;
    }
    if (!nearest || kPatternSlack * wholeLightAt(comparison, opened, *worst.surfel, 1024) < worst.excess) return {};
    return LeakCause{LeakCause::Kind::Door, nearest->name, {nearest->centre}};
}

/// A crack of the room, if most of the patch's light lies round it.
std::optional<LeakCause> crackCause(const ShotComparison& comparison, std::span<const Mismatch> patch,
                                    const std::vector<Finding>& faults) {
    for (const Finding& fault : faults) {
        if (fault.kind != FindingKind::Crack || !fault.isError) continue;
        for (const Finding::Occurrence& place : fault.allPlaces()) {
            if (place.area != comparison.posed.level.areas->name(patch[0].surfel->area)) continue;
            const auto isNear = [&](const Surfel& surfel) {
                const auto reaches = [&](const Segment& line) {
                    return distance(line.closestPoint(surfel.point), surfel.point) < comparison.reach;
                };
                return reaches({place.position, place.position}) || std::ranges::any_of(place.gap, reaches);
            };
            if (shareOf(patch, isNear) > 0.5f)
                return LeakCause{
                    .kind = LeakCause::Kind::Crack, .culprit = fault.id, .way = {place.position}, .crack = &fault};
        }
    }
    return {};
}

/// The way through a wall from a surfel to the first air behind it.
std::optional<LeakCause> wayThrough(const PosedLevel& posed, const Surfel& surfel, vec3 direction, float reach) {
    constexpr int kMaxFaces = 8;
    constexpr float kPastFace = 0.02f;
    const vec3 from = surfel.point + surfel.normal * kLift;
    const Hit wall = posed.tracer.trace(from, direction, 0, reach);
    const Level& level = posed.level;
    const Surface* largest = nullptr;  // a prop may stand against the wall
    Hit face = wall;
    for (int i = 0; i < kMaxFaces && face.kind != Hit::Kind::Sky; ++i) {
        const Surface& passed = level.geometry->surfaceOf(face.facet);
        if (!largest || passed.triangle.area() > 2 * largest->triangle.area()) largest = &passed;
        const vec3 past = face.point + direction * kPastFace;
        if (level.air->at(past) != kSolidAir && posed.freeDistance(past, direction, 0.3f) >= 0.3f) {
            // A way that leaves by another face than the opposite one has cut a corner, and tells no thickness.
            if (std::abs(dot(face.normal, wall.normal)) < 0.7f) return {};
            return LeakCause{LeakCause::Kind::ThinWall,
                             level.scene->nodeName(level.scene->instances[largest->instance].node),
                             {wall.point, face.point + direction * 0.15f},
                             std::abs(dot(face.point - wall.point, wall.normal)),
                             level.areas->placeAt(past).area};
        }
        face = posed.tracer.trace(past, direction, 0, std::max(reach - distance(past, from), 0.0f));
    }
    return {};
}

/// The nearest wall with air behind it that is bright enough.
std::optional<LeakCause> wallBehind(const ShotComparison& comparison, const Mismatch& worst) {
    constexpr int kRays = 256;
    constexpr float kMinSpacing = 0.6f;
    Random random{1};
    std::vector<LeakCause> ways;
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = i == 0 ? -worst.surfel->normal : randomDirection(random);
        if (auto way = wayThrough(comparison.posed, *worst.surfel, direction, 2 * comparison.reach))
            ways.push_back(std::move(*way));
    }
    std::ranges::stable_sort(ways, {}, [&](const LeakCause& way) { return distance(way.way[1], worst.surfel->point); });
    std::vector<vec3> tried;
    for (const LeakCause& way : ways) {
        const vec3 air = way.way[1];
        if (std::ranges::any_of(tried, [&](vec3 other) { return distance(air, other) < kMinSpacing; })) continue;
        tried.push_back(air);
        for (const vec3 normal : {normalize(air - way.way[0]), worst.surfel->normal, vec3{0, 1, 0}})
            if (wholeLightAt(comparison, comparison.posed, {air, normal, way.beyond}, 32) > worst.excess / 2)
                return way;
    }
    return {};
}

/// Tries the patch's brightest places, each a step away from those before it.
std::optional<LeakCause> wallCause(const ShotComparison& comparison, std::vector<Mismatch> patch) {
    constexpr int kMaxPlaces = 6;
    for (int i = 0; i < kMaxPlaces && !patch.empty(); ++i) {
        const Mismatch worst = worstOf(patch);
        if (auto cause = wallBehind(comparison, worst)) return cause;
        std::erase_if(patch, [&](const Mismatch& other) {
            return distance(other.surfel->point, worst.surfel->point) < comparison.reach;
        });
    }
    return {};
}

/// Gives a patch's cause, if that is of its one kind.
using Explainer = std::function<std::optional<LeakCause>(const std::vector<Mismatch>&)>;

/// What one kind of cause makes of a room's patches.
struct Account {
    std::map<size_t, LeakCause> causes;  ///< by patch
    double light = 0;                    ///< that has leaked onto those
};

Account accountOf(const Explainer& explain, const MismatchPatches& patches, const std::vector<size_t>& chosen) {
    Account account;
    for (const size_t i : chosen) {
        if (std::optional<LeakCause> cause = explain(patches[i])) {
            account.causes.emplace(i, std::move(*cause));
            account.light += leakedLightOf(patches[i]);
        }
    }
    return account;
}

/// A greedy cover of one room's leaked light. A later kind of cause fits more leaks by chance, as nearly every room has
/// bright air behind some wall. So the first kind that accounts for half of the light wins, and else the one that
/// accounts for most. Leaked light bounces on, so the little that is left in the end is put down to the first winner.
void explainRoom(std::span<const Explainer> explainers, const MismatchPatches& patches, std::vector<size_t> open,
                 std::span<LeakCause> causes) {
    double left = 0;
    for (const size_t i : open) left += leakedLightOf(patches[i]);
    const double negligible = (1 - kExplainedShare) * left;
    std::optional<LeakCause> first;
    while (left > negligible) {
        Account best;
        for (const Explainer& explain : explainers) {
            if (Account tried = accountOf(explain, patches, open); tried.light > best.light) best = std::move(tried);
            if (best.light > left / 2) break;
        }
        if (best.causes.empty()) break;
        if (!first) first = best.causes.begin()->second;
        for (const auto& [i, cause] : best.causes) causes[i] = cause;
        std::erase_if(open, [&](size_t i) { return best.causes.contains(i); });
        left -= best.light;
    }
    for (const size_t i : open) causes[i] = first.value_or(LeakCause{.way = {worstOf(patches[i]).surfel->point}});
}

}  // namespace

std::vector<LeakCause> explainTooBright(const ShotComparison& comparison, const MismatchPatches& patches,
                                        const Settings& settings, const LevelFaults& levelFaults) {
    if (patches.empty()) return {};
    const PosedLevel& posed = comparison.posed;
    const std::vector<const PlacedLamp*> lamps = unshadowedLamps(comparison);
    const std::vector<Pattern> patterns = patternsIn(comparison, patches, lamps);
    std::optional<PosedLevel> opened;
    if (!posed.level.areas->doors().empty()) opened.emplace(posed.level, posed.tracer, settings, true);

    using Patch = const std::vector<Mismatch>&;
    std::vector<Explainer> explainers;
    explainers.reserve(patterns.size() + 3);
    for (const Pattern& pattern : patterns)
        explainers.emplace_back([&](Patch patch) { return patternCause(comparison, pattern, lamps, patch); });
    if (opened) explainers.emplace_back([&](Patch patch) { return doorCause(comparison, *opened, worstOf(patch)); });
    explainers.emplace_back([&](Patch patch) { return crackCause(comparison, patch, levelFaults()); });
    explainers.emplace_back([&](Patch patch) { return wallCause(comparison, patch); });

    std::map<AreaId, std::vector<size_t>> rooms;
    for (size_t i = 0; i < patches.size(); ++i) rooms[patches[i][0].surfel->area].push_back(i);
    std::vector<LeakCause> causes(patches.size());
    for (const auto& [area, members] : rooms) explainRoom(explainers, patches, members, causes);
    return causes;
}

LeakCause explainTooDark(const ShotComparison& comparison, std::span<const Mismatch> patch) {
    const Surfel& surfel = *worstOf(patch).surfel;
    const vec4 direct = comparison.gains.bySource * surfel.direct;
    if (2 * (direct[kSun] + direct[kLamps]) < comparison.truthOn(surfel))
        return {LeakCause::Kind::MissingBounce, "", {surfel.point}};
    if (direct[kSun] >= direct[kLamps]) return {LeakCause::Kind::MissingDirect, "", {surfel.point}};
    const PosedLevel& posed = comparison.posed;
    const auto lightOf = [&](const PlacedLamp& lamp) {
        return luminance(
            DirectLight{posed.tracer, false}.fromLamps({&lamp, 1}, surfel.point, surfel.normal, surfel.area));
    };
    return lampCause(posed, *std::ranges::max_element(posed.lamps, {}, lightOf), LeakCause::Kind::MissingDirect);
}

std::optional<vec3> findOtherSun(const ShotComparison& comparison, const MismatchPatches& patches) {
    constexpr size_t kDirections = 2048;
    constexpr size_t kSamples = 128;
    // Sunlight is no fainter than a tenth of the brightest light in the pictures, as leaks mostly are.
    const float sunny = 0.1f * comparison.gains.white;
    std::array<std::vector<const Surfel*>, 2> sets;  // the sunny leaks, and the surfels that are plainly in shade
    for (const std::vector<Mismatch>& patch : patches)
        for (const Mismatch& mismatch : patch)
            if (mismatch.excess > sunny) sets[0].push_back(mismatch.surfel);
    for (const Surfel& surfel : comparison.surfels.all)
        if (surfel.reading.high < sunny) sets[1].push_back(&surfel);
    if (sets[0].empty() || sets[1].empty()) return {};
    const auto directionAt = [](size_t i) {
        const vec3 way = spiralOnSphere(int(i), int(kDirections), 0, 1);
        return vec3{way.x, way.z, way.y};
    };
    const auto litShare = [&](std::span<const Surfel* const> set, vec3 toSun) {
        size_t lit = 0;
        for (size_t i = 0; i < kSamples; ++i) {
            const Surfel& surfel = *set[i * set.size() / kSamples];
            lit += size_t(dot(surfel.normal, toSun) > 0 &&
                          !comparison.posed.tracer.isBlocked(surfel.point + surfel.normal * kLift, toSun));
        }
        return float(lit) / kSamples;
    };
    std::vector<float> scores(kDirections);
    parallelFor(kDirections, [&](size_t i) {
        scores[i] = litShare(sets[0], directionAt(i)) - 4 * litShare(sets[1], directionAt(i));
    });
    const auto best = std::ranges::max_element(scores);
    return *best > 0.6f ? std::optional{directionAt(size_t(best - scores.begin()))} : std::nullopt;
}

}  // namespace lt
