#include "validation/shots/surfels.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "level/trace/sampling.h"
#include "validation/shots/camera_match.h"

namespace lt {
namespace {

/// Pictures are judged at no more than this many pixels a side.
constexpr int kJudgedSide = 480;
constexpr size_t kMinSurfelPixels = 3;

/// Of the cube that the point is in, its area, and the axis that it faces most. The offset keeps the round numbers that
/// people build at off the cubes' faces.
uint64_t cubeKeyOf(const Receiver& receiver, float side, ivec3 step = ivec3{0}) {
    const ivec3 cube = ivec3{floor((receiver.point + 0.113f) / side)} + step;
    const int axis = largestAxis(abs(receiver.normal) * vec3{1, 1.02f, 1.01f});
    const std::array key{cube.x, cube.y, cube.z, int(receiver.area), 2 * axis + int(receiver.normal[axis] > 0)};
    return XXH64(key.data(), sizeof key, 0);
}

/// A pixel at an edge is a blend of both sides.
bool isInnerPixel(std::span<const PixelHit> hits, ivec2 size, int index) {
    const ivec2 at{index % size.x, index / size.x};
    if (hits[index].kind != PixelHit::Kind::Judged || std::min(at.x, at.y) == 0 || at.x == size.x - 1 ||
        at.y == size.y - 1)
        return false;
    return std::ranges::all_of(std::array{-1, 1, -size.x, size.x}, [&](int step) {
        return hits[index + step].kind == PixelHit::Kind::Judged && isOneSurface(hits[index], hits[index + step]);
    });
}

/// `pixels` are those of one cube.
Surfel surfelOf(const PosedLevel& posed, const Camera& camera, const ShotPicture& picture,
                std::span<const PixelHit> hits, std::span<const int> pixels, bool showsMaterials) {
    constexpr size_t kDirectPoints = 4;
    const float pixelSide = 2 * std::tan(camera.yFov / 2) / float(picture.size.y);
    std::vector<float> lows;
    vec3 middle{0};
    float size = 0;
    Reading sum;
    float albedo = 0;
    for (const int i : pixels) {
        const PixelHit& hit = hits[i];
        const vec3 offset = hit.point - camera.position;
        const float depth = dot(offset, camera.forward());
        size += pixelSide * pixelSide * depth * depth * depth / std::abs(dot(offset, hit.normal));
        middle += hit.point / float(pixels.size());
        lows.push_back(picture.readings[i].low / luminance(hit.color));
        sum = {sum.low + picture.readings[i].low, sum.high + picture.readings[i].high};
        albedo += luminance(hit.color);
    }
    const auto median = lows.begin() + ptrdiff_t(lows.size() - 1) / 2;
    std::ranges::nth_element(lows, median);
    const PixelHit& central =
        hits[std::ranges::min(pixels, {}, [&](int i) { return distance(hits[i].point, middle); })];
    Surfel surfel{central, central.surface};
    surfel.pixels = uint(pixels.size());
    surfel.size = std::min(size, 1.5f * kSurfelSize * kSurfelSize);
    surfel.reading = {sum.low / albedo, sum.high / albedo};
    surfel.median = *median;
    surfel.eye = camera.position;
    if (showsMaterials) surfel.albedo = albedo / float(pixels.size());
    Random random{seedAt(central.point)};
    for (size_t k = 0; k < kDirectPoints; ++k) {
        const PixelHit& hit = hits[pixels[(2 * k + 1) * pixels.size() / (2 * kDirectPoints)]];
        surfel.direct += luminanceBySource(posed.directAt(hit, 4, random)) / float(kDirectPoints);
    }
    return surfel;
}

std::vector<Surfel> surfelsOfShot(const PosedLevel& posed, const Shot& shot, const ShotPicture& picture,
                                  bool showsMaterials, CameraMatch& match) {
    const Camera camera = shot.cameraIn(*posed.level.scene);
    const std::vector<PixelHit> hits = posed.tracePixels(camera, picture.size, showsMaterials);
    if (!match.admit(posed, shot, picture, hits)) return {};
    std::unordered_map<uint64_t, size_t> numbers;
    std::vector<std::vector<int>> cubes;
    for (int i = 0; i < int(hits.size()); ++i) {
        if (!isInnerPixel(hits, picture.size, i)) continue;
        const auto [number, isNew] = numbers.try_emplace(cubeKeyOf(hits[i], kSurfelSize), cubes.size());
        if (isNew) cubes.emplace_back();
        cubes[number->second].push_back(i);
    }
    return parallelCollect<Surfel>(cubes.size(), 64, [&](size_t i, std::vector<Surfel>& list) {
        if (cubes[i].size() >= kMinSurfelPixels)
            list.push_back(surfelOf(posed, camera, picture, hits, cubes[i], showsMaterials));
    });
}

/// `stops` has, for each earlier shot, how much brighter this one is on each surfel that both have measured.
void checkExposure(std::map<uint, std::vector<float>>& stops, const ShotList& list, const ShotPicture& picture) {
    constexpr size_t kMinShared = 50;
    for (auto& [earlier, shared] : stops) {
        if (shared.size() < kMinShared) continue;
        std::ranges::sort(shared);
        // Noise, gloss and light that follows the camera move some surfels. An exposure moves all, and alike.
        const float low = shared[shared.size() / 4];
        const float high = shared[3 * shared.size() / 4];
        if (high - low < 0.25f && (low > 1 || high < -1))
            throw InputError{
                picture.file,
                fmt::format("it shows the same surfaces {:.1f} stops {} than '{}' does; take all shots at "
                            "one exposure, with automatic exposure off",
                            std::abs(low + high) / 2, low > 0 ? "brighter" : "darker", list.shots[earlier].name)};
    }
}

}  // namespace

Surfels::Surfels(const PosedLevel& posed, const ShotList& list, const std::filesystem::path& folder,
                 const Progress& progress) {
    CameraMatch match;
    for (uint shot = 0; shot < list.shots.size(); ++shot) {
        report(progress, "reading the pictures", float(shot) / float(list.shots.size()));
        const ShotPicture picture = readShotPicture(folder, list.shots[shot], kJudgedSide);
        std::map<uint, std::vector<float>> stops;
        for (Surfel& surfel : surfelsOfShot(posed, list.shots[shot], picture, list.showsMaterials, match)) {
            surfel.shot = shot;
            const auto [number, isNew] = surfelsByKey_.try_emplace(cubeKeyOf(surfel, kSurfelSize), all.size());
            Surfel& kept = isNew ? all.emplace_back(surfel) : all[number->second];
            if (!isNew && kept.reading.isMeasured() && surfel.reading.isMeasured())
                stops[kept.shot].push_back(std::log2(surfel.reading.high / kept.reading.high));
            if (surfel.pixels > kept.pixels) kept = surfel;
        }
        checkExposure(stops, list, picture);
    }
    doubtfulShots = match.doubtfulShots();
    for (uint i = 0; i < all.size(); ++i) {
        const auto [number, isNew] = tilesByKey_.try_emplace(cubeKeyOf(all[i], kTileSize), tiles.size());
        if (isNew) tiles.emplace_back();
        all[i].tile = number->second;
        tiles[number->second].surfels.push_back(i);
    }
    traceTiles(posed, progress);
}

// These paths only pick the suspects, which get more. So a large level may make do with fewer.
void Surfels::traceTiles(const PosedLevel& posed, const Progress& progress) {
    constexpr size_t kPathsInAll = 1'500'000;
    constexpr size_t kPoints = 8;
    const int paths = std::clamp(int(kPathsInAll / kPoints / std::max<size_t>(tiles.size(), 1)), 8, 48);
    parallelFor(tiles.size(), progress, "tracing the reference", [&](size_t t) {
        Tile& tile = tiles[t];
        Random random{seedAt(all[tile.surfels[0]].point)};
        for (size_t k = 0; k < kPoints; ++k) {
            const Surfel& surfel = all[tile.surfels[(2 * k + 1) * tile.surfels.size() / (2 * kPoints)]];
            tile.indirect += posed.indirectAt(surfel, paths, random) / float(kPoints);
            tile.middle += surfel.point / float(kPoints);
        }
    });
}

const Surfel* Surfels::surfelAt(const Receiver& receiver) const {
    const auto found = surfelsByKey_.find(cubeKeyOf(receiver, kSurfelSize));
    return found == surfelsByKey_.end() ? nullptr : &all[found->second];
}

std::optional<SourceLight> Surfels::indirectAt(const Receiver& receiver) const {
    constexpr float kBlendRadius = 1.5f * kTileSize;
    SourceLight sum{0};
    float weights = 0;
    for (int i = 0; i < 27; ++i) {
        const auto found = tilesByKey_.find(cubeKeyOf(receiver, kTileSize, ivec3{i % 3, i / 3 % 3, i / 9} - 1));
        if (found == tilesByKey_.end()) continue;
        const Tile& tile = tiles[found->second];
        const vec3 offset = tile.middle - receiver.point;
        const float nearness = 1 - (length(offset) + std::abs(dot(offset, receiver.normal))) / kBlendRadius;
        const float weight = nearness > 0 ? nearness * nearness : 0;
        sum += tile.indirect * weight;
        weights += weight;
    }
    return weights > 0 ? std::optional{sum / weights} : std::nullopt;
}

}  // namespace lt
