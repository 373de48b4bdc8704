#include "scene/scene_image.h"

#include <xxhash.h>

#include <semaphore>

#include "base/error.h"
#include "base/files.h"
#include "base/random.h"

namespace lt {
namespace {

/// Decoding takes twice an image's size, so however many cores there are, only a few images are whole at once.
class DecoderTurn {
public:
    DecoderTurn() { free_.acquire(); }
    ~DecoderTurn() { free_.release(); }
    DecoderTurn(const DecoderTurn&) = delete;
    DecoderTurn& operator=(const DecoderTurn&) = delete;

private:
    static inline std::counting_semaphore<> free_{6};
};

/// Calls `make(from, to, pixel)` for each pixel of the result, with the corners of the block that it stands for.
Image shrunk(Image image, ivec2 size, const auto& make) {
    const ivec2 whole{image.width, image.height};
    if (image.channels.empty() || whole == size) return image;
    Image small{size.x, size.y};
    for (ivec2 at{0}; at.y < size.y; ++at.y)
        for (at.x = 0; at.x < size.x; ++at.x)
            make(image, at * whole / size, (at + 1) * whole / size, small.at(at.x, at.y));
    return small;
}

}  // namespace

ivec2 SceneImage::sizeWithin(int maxSide) const {
    ivec2 size = size_;
    while (std::max(size.x, size.y) > maxSide) size = (size + 1) / 2;
    return size;
}

Image SceneImage::decodeWhole() const {
    std::optional<Image> image;
    try {
        image = source_.file.empty() ? decodeImage(source_.bytes) : decodeImage(readFile(source_.file));
    } catch (const InputError&) {
        image.reset();  // it has gone since the scene was read
    }
    if (image && ivec2{image->width, image->height} == size_) return std::move(*image);
    isDamaged_ = true;
    return {};
}

Image SceneImage::decode(int maxSide, bool isColor) const {
    std::array<float, 256> linear{};
    for (size_t code = 0; code < linear.size(); ++code)
        linear[code] = isColor ? linearFromSrgb(uint8_t(code)) : float(code);
    const DecoderTurn turn;
    return shrunk(decodeWhole(), sizeWithin(maxSide), [&](const Image& image, ivec2 from, ivec2 to, uint8_t* pixel) {
        vec4 sum{0};
        for (int y = from.y; y < to.y; ++y)
            for (const uint8_t *p = image.at(from.x, y), *end = p + 4 * (to.x - from.x); p != end; p += 4)
                sum += vec4{linear[p[0]], linear[p[1]], linear[p[2]], p[3]};
        sum /= float((to.x - from.x) * (to.y - from.y));
        for (int c = 0; c < 4; ++c) pixel[c] = uint8_t(std::lround(isColor && c < 3 ? srgbSteps(sum[c]) : sum[c]));
    });
}

const SceneImage::Digest& SceneImage::digest() const {
    if (hasDigest_) return digest_;
    const std::scoped_lock lock{mutex_};
    if (hasDigest_) return digest_;
    const DecoderTurn turn;
    Image whole = decodeWhole();
    for (auto& [seed, hash] : digest_.hashes) hash = XXH64(whole.channels.data(), whole.channels.size(), seed);
    Random random{1};  // a pixel from the same corner of each block could miss a regular pattern
    digest_.samples = shrunk(std::move(whole), sizeWithin(digestSide_),
                             [&](const Image& image, ivec2 from, ivec2 to, uint8_t* pixel) {
                                 const int x = from.x + int(random.bits() % uint(to.x - from.x));
                                 std::copy_n(image.at(x, from.y + int(random.bits() % uint(to.y - from.y))), 4, pixel);
                             });
    hasDigest_ = true;
    return digest_;
}

std::optional<std::string> SceneImage::warning() const {
    if (!isDamaged_) return {};
    return label_ + " is damaged or cut off; its materials go without it";
}

int sideThatFits(const std::vector<const SceneImage*>& images, size_t bytes) {
    int side = kMaxImageSide;
    for (; side > 1; side /= 2) {
        size_t sum = 0;
        for (const SceneImage* image : images) sum += size_t{4} * image->sizeWithin(side).x * image->sizeWithin(side).y;
        if (sum <= bytes) break;
    }
    return side;
}

}  // namespace lt
