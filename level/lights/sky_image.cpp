// A sun in a sky image is a few texels that may hold most of its light. Rays would seldom find them, and cells could
// not show their shadows. So the sun is cut out, and shines as the level's sun does.
#include "level/lights/sky_image.h"

#include <stb_image.h>
#include <xxhash.h>

#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/platform/file_system.h"
#include "base/text.h"
#include "scene/material.h"

namespace lt {
namespace {

/// A picture's width is brought within these. The sun is searched for in it, and needs texels under a degree.
constexpr int kMinWidth = 512;
constexpr int kMaxWidth = 4096;

/// In degrees. The sun's disc and the glare round it lie within the first, and the ring out to the second is its sky.
constexpr float kSunRadius = 6;
constexpr float kRingRadius = 9;
/// A sun gives at least this fraction of the light that the sky does. A weaker spot casts no shadow that would show.
constexpr float kMinSunFraction = 0.1f;

vec3 colorAt(const FloatImage& image, int x, int y) {
    const float* texel = image.at(x, y);
    return {texel[0], texel[1], texel[2]};
}

void setColor(FloatImage& image, int x, int y, vec3 color) {
    std::ranges::copy(std::array{color.r, color.g, color.b, 1.0f}, image.at(x, y));
}

FloatImage readHdr(const std::filesystem::path& path) {
    const std::string file = readFile(path);
    const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
    int width = 0;
    int height = 0;
    const bool isHdr = stbi_is_hdr_from_memory(bytes, int(file.size())) != 0 && imageSize(file);
    const std::unique_ptr<float, void (*)(void*)> texels{
        isHdr ? stbi_loadf_from_memory(bytes, int(file.size()), &width, &height, nullptr, 4) : nullptr,
        stbi_image_free};
    if (!texels) throw InputError{path, "it is not a whole Radiance .hdr picture; save it again"};
    FloatImage image{width, height};
    std::copy_n(texels.get(), image.channels.size(), image.channels.begin());
    return image;
}

FloatImage readSky(const std::filesystem::path& path) {
    constexpr float kMaxHalf = 65504;
    if (std::error_code missing; !is_regular_file(path, missing))
        throw InputError{path, "render.sky names this file, which is not there"};
    const std::string extension = lowerCase(path.extension().string());
    if (extension != ".hdr" && extension != ".exr") throw InputError{path, "render.sky must be an .hdr or .exr file"};
    FloatImage image = extension == ".hdr" ? readHdr(path) : readExr(path);
    // A sun that was too bright for a half is saved as infinity, and lossy compression leaves values under 0.
    for (float& value : image.channels) value = value == kInfinity ? kMaxHalf : value > 0 ? value : 0;
    return image;
}

/// Each texel is the mean of those that it covers, once the image has moved `shift` of its width to the right.
FloatImage resized(const FloatImage& image, int width, float shift = 0) {
    FloatImage result{width, width / 2};
    const vec2 scale = vec2{image.width, image.height} / vec2{result.width, result.height};
    parallelFor(size_t(result.height), [&](size_t y) {
        for (int x = 0; x < width; ++x) {
            const vec2 from = vec2{float(x) + (1 - glm::fract(shift)) * float(width), y} * scale;
            const vec2 to = from + scale;
            vec4 sum{0};
            for (int v = int(from.y); float(v) < to.y && v < image.height; ++v) {
                for (int u = int(from.x); float(u) < to.x; ++u) {
                    const vec2 covered = min(vec2{u, v} + 1.0f, to) - max(vec2{u, v}, from);
                    sum += vec4{colorAt(image, u % image.width, v), 1} * (covered.x * covered.y);
                }
            }
            setColor(result, x, int(y), vec3{sum} / sum.w);
        }
    });
    return result;
}

struct Texel {
    ivec2 at;
    vec3 direction;
    float solidAngle;
    vec3 color;
};

/// Those of the rows that come within `radius` degrees of a direction.
void forEachTexel(const FloatImage& image, vec3 middle, float radius, const auto& visit) {
    const float step = kPi / float(image.height);
    std::vector<vec2> bearings;
    bearings.reserve(image.width);
    for (int x = 0; x < image.width; ++x)
        bearings.emplace_back(-std::cos((float(x) + 0.5f) * step), -std::sin((float(x) + 0.5f) * step));
    for (int y = 0; y < image.height; ++y) {
        const float polar = (float(y) + 0.5f) * step;
        if (std::abs(polar - std::acos(std::clamp(middle.y, -1.0f, 1.0f))) > glm::radians(radius)) continue;
        const float across = std::sin(polar);
        const float rise = std::cos(polar);
        for (int x = 0; x < image.width; ++x)
            visit(Texel{{x, y},
                        {across * bearings[x].x, rise, across * bearings[x].y},
                        step * step * across,
                        colorAt(image, x, y)});
    }
}

/// The mean over the texels between two angles from a direction.
vec3 meanBetween(const FloatImage& image, vec3 middle, float inner, float outer) {
    const vec2 cosines = cos(radians(vec2{outer, inner}));
    dvec4 sum{0};
    forEachTexel(image, middle, outer, [&](const Texel& texel) {
        if (const float cosine = dot(texel.direction, middle); cosine >= cosines.x && cosine <= cosines.y)
            sum += vec4{texel.color, 1} * texel.solidAngle;
    });
    return dvec3{sum} / sum.w;
}

void takeOutSun(SkyImage& sky) {
    constexpr vec3 kZenith{0, 1, 0};
    float brightest = 0;
    forEachTexel(sky.picture, kZenith, 90, [&](const Texel& texel) {
        if (luminance(texel.color) <= brightest) return;
        brightest = luminance(texel.color);
        sky.toSun = texel.direction;
    });

    // The brightest texel of a sun that was clipped may be at its rim, so the search moves to the middle of the light.
    constexpr int kSteps = 3;
    vec3 ring{0};
    vec3 light{0};
    const auto forEachExcess = [&](vec3 middle, const auto& visit) {
        const float least = std::cos(glm::radians(kSunRadius));
        forEachTexel(sky.picture, middle, kSunRadius, [&](const Texel& texel) {
            if (dot(texel.direction, middle) > least) visit(texel, max(texel.color - ring, 0.0f));
        });
    };
    vec3 middle = sky.toSun;
    for (int step = 0; step < kSteps; ++step) {
        middle = sky.toSun;
        ring = meanBetween(sky.picture, middle, kSunRadius, kRingRadius);
        light = vec3{0};
        vec3 towards{0};
        forEachExcess(middle, [&](const Texel& texel, vec3 excess) {
            light += excess * (texel.solidAngle / kPi);
            towards += texel.direction * (luminance(excess) * texel.solidAngle);
        });
        if (!(length(towards) > 0)) return;
        sky.toSun = normalize(towards);
    }
    if (luminance(light) < kMinSunFraction * luminance(meanBetween(sky.picture, kZenith, 0, 90))) return;
    sky.sunColor = light;
    forEachExcess(middle, [&](const Texel& texel, vec3 excess) {
        setColor(sky.picture, texel.at.x, texel.at.y, texel.color - excess);
    });
}

SkyImage makeSky(const FloatImage& file) {
    constexpr vec3 kZenith{0, 1, 0};
    SkyImage sky{resized(file, std::clamp(file.width / 2 * 2, kMinWidth, kMaxWidth))};
    sky.hash = XXH64(sky.picture.channels.data(), sky.picture.channels.size() * sizeof(float), 0);
    takeOutSun(sky);
    dvec3 onGround{0};
    forEachTexel(sky.picture, kZenith, 90,
                 [&](const Texel& texel) { onGround += texel.color * (texel.direction.y * texel.solidAngle / kPi); });
    sky.skyColor = onGround;
    sky.zenithColor = meanBetween(sky.picture, kZenith, 0, 45);
    sky.horizonColor = meanBetween(sky.picture, kZenith, 80, 90);
    return sky;
}

}  // namespace

std::shared_ptr<const SkyImage> loadSkyImage(const std::filesystem::path& path) {
    static std::mutex mutex;
    static std::tuple<std::filesystem::path, std::filesystem::file_time_type, uintmax_t> lastFile;
    static std::shared_ptr<const SkyImage> lastImage;
    static std::exception_ptr lastError;

    std::error_code missing;
    const std::tuple file{path, platform::changeTime(path), file_size(path, missing)};
    {
        const std::scoped_lock lock{mutex};
        if (file == lastFile && lastError) std::rethrow_exception(lastError);
        if (file == lastFile) return lastImage;
    }
    // The lock is not held meanwhile: a thread that waits for parallel work may take up a job that asks for the sky.
    try {
        auto image = std::make_shared<const SkyImage>(makeSky(readSky(path)));
        const std::scoped_lock lock{mutex};
        std::tie(lastFile, lastImage, lastError) = std::tuple{file, image, nullptr};
        return image;
    } catch (const InputError&) {
        const std::scoped_lock lock{mutex};
        std::tie(lastFile, lastImage, lastError) = std::tuple{file, nullptr, std::current_exception()};
        throw;
    }
}

SkyRadiance::SkyRadiance(const SkyImage& image, float rotation, float belowHorizon, int width)
    : texels_{resized(image.picture, width, rotation / (2 * kPi))} {
    for (float& value : std::span{texels_.channels}.last(texels_.channels.size() / 2)) value *= belowHorizon;
}

vec3 SkyRadiance::along(vec3 direction) const {
    const ivec2 at{skyCoordinates(direction, 0) * vec2{texels_.width, texels_.height}};
    return colorAt(texels_, at.x, at.y);
}

}  // namespace lt
