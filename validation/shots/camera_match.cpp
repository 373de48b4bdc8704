// However wrong an engine's light is, it changes where the geometry turns or ends. So a picture from the right camera
// has far stronger edges there than elsewhere, and one from another camera has not.
#include "validation/shots/camera_match.h"

#include <fmt/format.h>

#include "base/error.h"

namespace lt {
namespace {

/// The pictures are compared at about this width, where noise has averaged out and a pixel's error does not count.
constexpr int kMatchWidth = 120;
/// Most right pictures match better than this, and next to no wrong ones.
constexpr float kGoodMatch = 0.5f;

constexpr std::array<ivec2, 2> kAcross{ivec2{1, 0}, ivec2{0, 1}};
/// An edge must run this many cells each way, which noise seldom does.
constexpr int kEdgeRun = 2;

/// From 0 to 1, by the weakest of the jumps if they all go one way.
float strengthOfRun(const std::array<float, 2 * kEdgeRun + 1>& jumps) {
    constexpr float kFullStops = 0.5f;
    const auto [least, most] = std::ranges::minmax(jumps);
    return std::min(std::max({least, -most, 0.0f}) / kFullStops, 1.0f);
}

// Noise makes as many runs of jumps that take turns as of jumps that go one way, and a true edge makes none of the
// first. They count against, so that noise adds up to nothing.
EdgeMap edgesOfPicture(const ShotPicture& picture, ivec2 size) {
    EdgeMap map{size};
    std::vector<vec2> sums(map.edges.size(), vec2{0});
    for (int i = 0; i < picture.size.x * picture.size.y; ++i) {
        const Reading& reading = picture.readings[i];
        // In a dark 8-bit picture, the upper bound makes little of the steps from code to code.
        sums[map.indexOf(ivec2{i % picture.size.x, i / picture.size.x} * size / picture.size)] +=
            vec2{std::isfinite(reading.high) ? reading.high : reading.low, 1};
    }
    const float black = 1e-6f * std::ranges::max(sums, {}, &vec2::x).x + 1e-30f;
    std::vector<float> stops(sums.size());
    std::ranges::transform(sums, stops.begin(), [&](vec2 sum) { return std::log2((sum.x + black) / sum.y); });
    map.forEachCell(kEdgeRun + 2, [&](ivec2 cell) {
        for (int axis = 0; axis < 2; ++axis) {
            std::array<float, 2 * kEdgeRun + 1> jumps{};
            for (int i = 0; i < int(jumps.size()); ++i) {
                const auto at = [&](int across) {
                    return stops[map.indexOf(cell + kAcross[1 - axis] * (i - kEdgeRun) + kAcross[axis] * across)];
                };
                // The slope on either side is taken off, so that a smooth fall of light is no edge.
                const float change = at(1) - at(-1);
                const float jump = change - (at(2) - at(1)) - (at(-1) - at(-2));
                jumps[i] = jump * change > 0 ? jump : 0;
            }
            float& edge = map.edges[map.indexOf(cell)][axis];
            edge = strengthOfRun(jumps);
            for (size_t i = 1; i < jumps.size(); i += 2) jumps[i] = -jumps[i];
            edge -= strengthOfRun(jumps);
        }
    });
    return map;
}

/// Where the geometry, its colour or the sun's shadow changes. It has -1 in glass and the like, through which anything
/// may show.
EdgeMap edgesOfLevel(const PosedLevel& posed, std::span<const PixelHit> hits, ivec2 full, ivec2 size) {
    EdgeMap map{size};
    const auto hitAt = [&](ivec2 cell) -> const PixelHit& {
        const ivec2 pixel = (2 * cell + 1) * full / (2 * size);
        return hits[size_t(pixel.y) * full.x + pixel.x];
    };
    std::vector<bool> isSunlit(map.edges.size());
    map.forEachCell(0, [&](ivec2 cell) {
        const PixelHit& hit = hitAt(cell);
        isSunlit[map.indexOf(cell)] = posed.day.hasSun() && hit.kind == PixelHit::Kind::Judged &&
                                      dot(hit.normal, posed.day.toSun) > 0 &&
                                      !posed.tracer.isBlocked(hit.point + hit.normal * kLift, posed.day.toSun);
    });
    map.forEachCell(1, [&](ivec2 cell) {
        if (hitAt(cell).kind == PixelHit::Kind::Unjudged) {
            map.edges[map.indexOf(cell)] = vec2{-1};
            return;
        }
        for (int axis = 0; axis < 2; ++axis) {
            const PixelHit& a = hitAt(cell - kAcross[axis]);
            const PixelHit& b = hitAt(cell + kAcross[axis]);
            const bool changesColor = std::abs(std::log2(luminance(a.color) / luminance(b.color))) > 0.5f;
            const bool changesShade =
                isSunlit[map.indexOf(cell - kAcross[axis])] != isSunlit[map.indexOf(cell + kAcross[axis])];
            map.edges[map.indexOf(cell)][axis] = float(!isOneSurface(a, b) || changesColor || changesShade);
        }
    });
    return map;
}

/// Bounds on the share of a picture's edges that lie on the level's, where 0 is what chance gives and 1 is all.
struct EdgeMatch {
    float low = -kInfinity, high = kInfinity;

    bool beats(const EdgeMatch& other) const { return low > std::max(other.high + 0.25f, kGoodMatch); }
};

/// As if the picture had been stretched by `scale` about its middle, and moved by some cells.
EdgeMatch matchEdges(const EdgeMap& picture, const EdgeMap& level, vec2 scale, vec2 shift = vec2{0}) {
    constexpr double kMinEdges = 30;  // in cells of full strength
    const vec2 middle = vec2{level.size} / 2.0f;
    std::vector<vec2> pairs;
    level.forEachCell(1, [&](ivec2 cell) {
        const ivec2 there{floor(middle + (vec2{cell} + 0.5f - middle) * scale + shift)};
        if (!picture.contains(there, kEdgeRun + 2) || level.edges[level.indexOf(cell)].x < 0) return;
        for (int axis = 0; axis < 2; ++axis)
            pairs.emplace_back(picture.edges[picture.indexOf(there)][axis], level.edges[level.indexOf(cell)][axis]);
    });
    const double chance = double(std::ranges::count(pairs, 1.0f, &vec2::y)) / double(pairs.size());
    double all = 0;
    double aligned = 0;
    double noise = 0;
    double variance = 0;
    for (const vec2 pair : pairs) {
        const double weight = (pair.y - chance) / (1 - chance);
        all += pair.x;
        aligned += pair.x * weight;
        noise += pair.x < 0 ? 2 * pair.x * pair.x : 0;
        variance += pair.x < 0 ? 2 * pair.x * pair.x * weight * weight : 0;
    }
    // Runs overlap, so the noise is about twice what its variance says. Three standard errors are allowed.
    if (!(chance < 1) || all < kMinEdges + 6 * std::sqrt(noise)) return {};
    const double error = 6 * std::sqrt(variance);
    return {float((aligned - error) / all), float((aligned + error) / all)};
}

/// A leak into a black room has edges that are not the level's, and the rest of its picture has none.
bool isMostlyBlack(const ShotPicture& picture) {
    double sum = 0;
    for (const Reading& reading : picture.readings) sum += reading.low;
    const double black = 0.01 * sum / double(picture.readings.size());
    const auto count =
        std::ranges::count_if(picture.readings, [&](const Reading& reading) { return reading.low <= black; });
    return 2 * size_t(count) > picture.readings.size();
}

InputError wrongCamera(const std::filesystem::path& file, const std::string& shot, std::string_view cause) {
    return InputError{file, fmt::format("it does not show what the camera '{}' sees: {}", shot, cause)};
}

}  // namespace

bool isOneSurface(const PixelHit& a, const PixelHit& b) {
    constexpr float kMinCosine = 0.85f;
    if (a.kind == PixelHit::Kind::Sky || b.kind == PixelHit::Kind::Sky) return a.kind == b.kind;
    const vec3 offset = b.point - a.point;
    return dot(a.normal, b.normal) > kMinCosine && std::abs(dot(offset, a.normal)) < 0.01f + 0.2f * length(offset);
}

bool CameraMatch::admit(const PosedLevel& posed, const Shot& shot, const ShotPicture& picture,
                        std::span<const PixelHit> hits) {
    const ivec2 size = picture.size / std::max(std::max(picture.size.x, picture.size.y) / kMatchWidth, 1);
    Entry& entry = entries_.emplace_back(
        Entry{shot.name, picture.file, edgesOfPicture(picture, size), edgesOfLevel(posed, hits, picture.size, size)});
    const EdgeMatch match = matchEdges(entry.drawn, entry.expected, vec2{1});
    for (const auto& [scale, cause] : {std::pair{vec2{1, -1}, "it is upside down"},
                                       {vec2{-1, 1}, "it is mirrored; the shots are in glTF's right-handed axes"},
                                       {vec2{float(shot.size.x) / float(shot.size.y)},
                                        "its field of view is too narrow; 'fov' is the vertical one"}})
        if (matchEdges(entry.drawn, entry.expected, scale).beats(match))
            throw wrongCamera(entry.file, entry.name, cause);
    // Patterns and wrong light make edges of their own, so a right picture may match poorly. It still matches best in
    // its own place.
    entry.isTelling = match.high < kInfinity && !isMostlyBlack(picture);
    for (int i = 0; i < 16 && entry.isTelling && match.high < kGoodMatch; ++i) {
        const float angle = kPi * (float(i) + 0.5f) / 4;
        const vec2 shift = vec2{std::cos(angle), std::sin(angle)} * (i < 8 ? 4.0f : 9.0f);
        entry.isDoubtful |= matchEdges(entry.drawn, entry.expected, vec2{1}, shift).low > match.high;
    }
    return !entry.isDoubtful;
}

std::vector<std::string> CameraMatch::doubtfulShots() const {
    const bool areTooMany =
        3 * std::ranges::count_if(entries_, &Entry::isDoubtful) > std::ranges::count_if(entries_, &Entry::isTelling);
    std::vector<std::string> names;
    for (const Entry& entry : entries_) {
        const EdgeMatch own = matchEdges(entry.drawn, entry.expected, vec2{1});
        for (const Entry& other : entries_)
            if (own.high < kGoodMatch && other.expected.size == entry.drawn.size &&
                matchEdges(entry.drawn, other.expected, vec2{1}).beats(own))
                throw wrongCamera(entry.file, entry.name, fmt::format("it is from the camera '{}'", other.name));
        if (!entry.isDoubtful) continue;
        if (areTooMany)
            throw wrongCamera(entry.file, entry.name,
                              "its edges are not the level's. Take the pictures again from the cameras of shots.json, "
                              "of the level as it is now");
        names.push_back(entry.name);
    }
    return names;
}

}  // namespace lt
