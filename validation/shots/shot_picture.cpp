#include "validation/shots/shot_picture.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/image.h"

namespace lt {
namespace {

/// Tone mappers bend all above this 8-bit code, so it says only that the light is at least so bright.
constexpr int kShoulderCode = 204;
/// Rounding and dithering move a code by up to this much.
constexpr int kCodeSlack = 2;
constexpr int kMinShotSide = 64;

struct ShotPixel {
    vec3 color;
    Reading reading;
};

ShotPixel pixelOf(const float* rgba) {
    const vec3 color = max(vec3{rgba[0], rgba[1], rgba[2]}, 0.0f);
    const float value = luminance(color);
    return std::isfinite(value) ? ShotPixel{color, {value, value}} : ShotPixel{vec3{0}, {0, kInfinity}};
}

ShotPixel pixelOf(const uint8_t* rgba) {
    const auto linear = [&](int shift) {
        const auto channel = [&](int i) { return linearFromSrgb(uint8_t(std::clamp(rgba[i] + shift, 0, 255))); };
        return vec3{channel(0), channel(1), channel(2)};
    };
    const bool isClipped = std::max({rgba[0], rgba[1], rgba[2]}) > kShoulderCode;
    return {linear(0), {luminance(linear(-kCodeSlack)), isClipped ? kInfinity : luminance(linear(kCodeSlack))}};
}

template <class Channel>
ShotPicture reducedPicture(const ImageOf<Channel>& image, const std::filesystem::path& file, const Shot& shot,
                           int maxSide) {
    const ivec2 full{image.width, image.height};
    const double stretch = double(full.x) * shot.size.y / (double(full.y) * shot.size.x);
    if (std::abs(stretch - 1) > 0.01)
        throw InputError{file, fmt::format("it is {}x{}, and its shot is {}x{}; take it again in that shape", full.x,
                                           full.y, shot.size.x, shot.size.y)};
    const int step = (std::max(full.x, full.y) + maxSide - 1) / maxSide;
    ShotPicture picture{file, full / step};
    if (std::min(picture.size.x, picture.size.y) < kMinShotSide)
        throw InputError{file, fmt::format("it is too small or too narrow to judge; take it at {}x{} or more",
                                           16 * kMinShotSide / 9 + 1, kMinShotSide)};
    for (int i = 0; i < picture.size.x * picture.size.y; ++i) {
        const ivec2 at{i % picture.size.x, i / picture.size.x};
        const ivec2 first = at * full / picture.size;
        const ivec2 end = (at + 1) * full / picture.size;
        const float share = 1 / float((end.x - first.x) * (end.y - first.y));
        vec3& color = picture.colors.emplace_back(0);
        Reading& reading = picture.readings.emplace_back();
        for (int y = first.y; y < end.y; ++y) {
            for (int x = first.x; x < end.x; ++x) {
                const ShotPixel pixel = pixelOf(image.at(x, y));
                color += share * pixel.color;
                reading.low += share * pixel.reading.low;
                reading.high += share * pixel.reading.high;
            }
        }
    }
    return picture;
}

}  // namespace

ShotPicture readShotPicture(const std::filesystem::path& folder, const Shot& shot, int maxSide) {
    const std::filesystem::path exr = folder / (shot.name + ".exr");
    const std::filesystem::path png = folder / (shot.name + ".png");
    std::error_code unreadable;
    if (exists(exr, unreadable)) return reducedPicture(readExr(exr), exr, shot, maxSide);
    if (exists(png, unreadable)) return reducedPicture(readImageFile(png), png, shot, maxSide);
    throw InputError{folder, fmt::format("it has neither {0}.exr nor {0}.png; take a picture for each shot of "
                                         "shots.json, or remove that shot from it",
                                         shot.name)};
}

}  // namespace lt
