// Every engine blurs bounced light over its cells, and shadows over a few texels. So a surfel is wrong only if no air
// that it reaches nearby has about its light. Paths are added until that is plain, one way or the other.
#include "validation/shots/mismatches.h"

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// How far a shadow's edge may lie from its true place.
constexpr float kShadowBlur = 0.2f;
/// A player notices a glow of about this many square metres, and a shade of this many.
constexpr float kMinLeakSize = 0.25f;
constexpr float kMinDarkSize = 1;
/// Of white. Every baker cuts its bounces short, and fainter light than this is mostly made of the later ones.
constexpr float kMinMissedLight = 0.01f;

/// The air round a surfel that a straight line reaches, as seen by surfaces that face about as it does. They lean the
/// way that they have gone, since probes blur directions too.
std::vector<Receiver> airRound(const PosedLevel& posed, const Receiver& surfel, float reach, float lean) {
    constexpr int kWays = 8;
    const mat3 axes = frameAround(surfel.normal);
    const vec3 from = surfel.point + surfel.normal * kLift;
    std::vector<Receiver> air;
    for (int way = 0; way <= kWays; ++way) {
        const float angle = 2 * kPi * float(way) / kWays;
        const vec3 aside = way == kWays ? vec3{0} : axes * vec3{std::cos(angle), std::sin(angle), 0};
        const vec3 direction = normalize(aside + surfel.normal * (way % 2 == 0 ? 0.2f : 0.8f));
        const vec3 point = from + direction * (0.95f * posed.freeDistance(from, direction, reach / 0.95f));
        air.push_back({point, normalize(surfel.normal + lean * aside), posed.level.areas->placeAt(point).area});
    }
    return air;
}

/// The least and the most direct light beside a surfel.
vec2 directRange(const ShotComparison& comparison, const Surfel& surfel, Random& random) {
    constexpr int kLampRays = 12;
    vec2 range{comparison.gains(surfel.direct)};
    if (comparison.gains.bySource[kSun] == 0 && comparison.gains.bySource[kLamps] == 0) return range;
    for (const Receiver& air : airRound(comparison.posed, surfel, kShadowBlur, 0.3f)) {
        const float light = comparison.gains(comparison.posed.directAt(air, kLampRays, random));
        range = {std::min(range.x, light), std::max(range.y, light)};
    }
    return range;
}

struct Bounds {
    float low, mean, high;
};

/// Traces the indirect light until it is known to lie outside `undecided`, or is known well, or `maxPaths` are spent.
/// `unseen` is what one path may be worth that has not come up yet.
Bounds traceUntilPlain(const ShotComparison& comparison, const Receiver& receiver, vec2 undecided, int maxPaths,
                       float unseen, Random& random) {
    constexpr int kBatch = 16;
    Estimate batches;
    for (int paths = 64;; paths *= 2) {
        while (batches.paths * kBatch < paths)
            batches.add(comparison.gains(comparison.posed.indirectAt(receiver, kBatch, random)));
        const auto mean = float(batches.mean());
        const auto error = float(batches.standardError());
        const Bounds bounds{mean - error, mean, mean + 2 * error + unseen / float(paths)};
        if (bounds.high < undecided.x || bounds.low > undecided.y || bounds.high < 1.3f * mean || paths >= maxPaths)
            return bounds;
    }
}

constexpr int kMaxSurfacePaths = 4096;
constexpr int kMaxAirPaths = 512;

void addTooBright(const ShotComparison& comparison, const Tile& tile, std::vector<Mismatch>& found) {
    struct Suspect {
        const Surfel* surfel;
        float allowance;  ///< the indirect light that would excuse it
    };
    Random random{seedAt(tile.middle)};
    std::vector<Suspect> suspects;
    for (const uint index : tile.surfels) {
        const Surfel& surfel = comparison.surfels.all[index];
        if (!comparison.isTooBright(surfel.median, comparison.truthOn(surfel))) continue;
        float allowance = surfel.median / kMismatchFactor - directRange(comparison, surfel, random).y;
        if (surfel.albedo)
            allowance -= comparison.gains(comparison.posed.glossAt(surfel, surfel.eye, random)) / *surfel.albedo;
        if (allowance > comparison.gains(tile.indirect)) suspects.push_back({&surfel, allowance});
    }
    if (suspects.empty()) return;
    std::ranges::stable_sort(suspects, {}, &Suspect::allowance);
    const vec2 undecided{suspects.front().allowance, suspects.back().allowance};
    const Surfel& worst = *suspects.back().surfel;
    // One lucky path must not excuse a leak, so the air counts for its lower bound.
    float brightest = 0;
    for (const Receiver& air : airRound(comparison.posed, worst, comparison.reach, 0.5f)) {
        brightest = std::max(brightest, traceUntilPlain(comparison, air, undecided, kMaxAirPaths, 0, random).low);
        if (brightest > undecided.y) return;
    }
    const Bounds own =
        traceUntilPlain(comparison, worst, undecided, kMaxSurfacePaths, comparison.gains.white / 2, random);
    for (const auto& [surfel, allowance] : suspects) {
        if (allowance <= std::max(brightest, own.high)) continue;
        const float truth = comparison.gains(surfel->direct) + own.mean;
        found.push_back(
            {surfel, std::log2(surfel->median / std::max(truth, comparison.floor)), surfel->median - truth});
    }
}

// A noisy picture has dark surfels by chance, so a tile is judged as a whole.
void addTooDark(const ShotComparison& comparison, const Tile& tile, std::vector<Mismatch>& found) {
    const std::vector<Surfel> surfels = pick(comparison.surfels.all, tile.surfels);
    const auto meanOf = [&](const auto& value) {
        float sum = 0;
        for (const Surfel& surfel : surfels) sum += value(surfel);
        return sum / float(surfels.size());
    };
    const float reading = meanOf([](const Surfel& surfel) { return surfel.reading.high; });
    const float truth = meanOf([&](const Surfel& surfel) { return comparison.truthOn(surfel); });
    const float limit = std::max(kMismatchFactor * reading, kMinMissedLight * comparison.gains.white);
    if (truth <= limit || comparison.posed.isNearMoving(tile.middle)) return;
    Random random{seedAt(tile.middle)};
    const float needed =
        limit - meanOf([&](const Surfel& surfel) { return directRange(comparison, surfel, random).x; });
    if (needed > 0) {
        const Surfel& central = surfels[mostCentral(pointsOf(surfels))];
        std::vector<Receiver> receivers = airRound(comparison.posed, central, comparison.reach, 0);
        receivers.insert(receivers.begin(), central);
        for (const Receiver& receiver : receivers)
            if (traceUntilPlain(comparison, receiver, vec2{needed}, kMaxAirPaths, 0, random).low <= needed) return;
    }
    for (const uint index : tile.surfels) {
        const Surfel& surfel = comparison.surfels.all[index];
        found.push_back({&surfel, std::log2(truth / std::max(reading, comparison.floor)), truth - reading});
    }
}

MismatchPatches patchesOf(const ShotComparison& comparison, const auto& addMismatches, float minSize,
                          const Progress& progress, std::string_view stage) {
    const std::vector<Tile>& tiles = comparison.surfels.tiles;
    std::vector<std::vector<Mismatch>> byTile(tiles.size());
    parallelFor(tiles.size(), progress, stage, [&](size_t i) { addMismatches(comparison, tiles[i], byTile[i]); });
    const std::vector<Mismatch> all = joined(std::move(byTile));
    const auto inOneArea = [&](uint a, uint b) { return all[a].surfel->area == all[b].surfel->area; };
    MismatchPatches patches;
    for (const std::vector<uint>& group : groupPoints(surfelPointsOf(all), 2 * kSurfelSize, inOneArea))
        if (std::vector<Mismatch> patch = pick(all, group); sizeOf(patch) >= minSize)
            patches.push_back(std::move(patch));
    return patches;
}

}  // namespace

std::vector<vec3> surfelPointsOf(std::span<const Mismatch> mismatches) {
    std::vector<vec3> points;
    points.reserve(mismatches.size());
    for (const Mismatch& mismatch : mismatches) points.push_back(mismatch.surfel->point);
    return points;
}

MismatchPatches findTooBright(const ShotComparison& comparison, const Progress& progress) {
    return patchesOf(comparison, addTooBright, kMinLeakSize, progress, "looking for leaks");
}

MismatchPatches findTooDark(const ShotComparison& comparison, const Progress& progress) {
    return patchesOf(comparison, addTooDark, kMinDarkSize, progress, "looking for missing light");
}

}  // namespace lt
