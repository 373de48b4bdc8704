#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lt {

/// RGBA, with the top row first.
template <class Channel>
struct ImageOf {
    int width = 0;
    int height = 0;
    std::vector<Channel> channels;

    ImageOf() = default;
    ImageOf(int w, int h) : width{w}, height{h}, channels(size_t(w) * h * 4) {}
    Channel* at(int x, int y) { return &channels[(size_t(y) * width + x) * 4]; }
    const Channel* at(int x, int y) const { return &channels[(size_t(y) * width + x) * 4]; }
};

using Image = ImageOf<uint8_t>;
using FloatImage = ImageOf<float>;

constexpr int kMaxImageSide = 16384;

/// Decodes a PNG or JPEG; nothing if it is neither, is damaged, or is over kMaxImageSide.
std::optional<Image> decodeImage(std::span<const uint8_t> bytes);

std::string encodePng(const Image& image);
void writePng(const std::filesystem::path& path, const Image& image);
void writeExr(const std::filesystem::path& path, const FloatImage& image);

/// A PNG or JPEG in sRGB, or an EXR, by its name. Throws InputError.
FloatImage readLinearImage(const std::filesystem::path& path);

float linearFromSrgb(uint8_t code);
/// From 0 to 255, not rounded.
float srgbSteps(float linear);

}  // namespace lt
