#include "scene/gltf/meshopt.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace lt {
namespace {

constexpr size_t kGroupElements = 16;
constexpr size_t kMaxBlockElements = 256;

/// One byte of the deltas of each element in a block.
using DeltaPlane = std::array<uint8_t, kMaxBlockElements>;

/// Field `index` of those that are packed into bytes from the least significant bit up.
unsigned lowFirstField(std::string_view bytes, size_t index, size_t bits) {
    return uint8_t(bytes[index * bits / 8]) >> (index * bits % 8) & ((1u << bits) - 1);
}

class PlaneReader {
public:
    explicit PlaneReader(std::string_view blocks) : rest_{blocks} {}

    bool isCutOff() const { return isCutOff_; }
    bool isAtEnd() const { return rest_.empty() && !isCutOff_; }

    /// Zeros past the end. `count` is at most a block's elements.
    std::string_view take(size_t count) {
        static constexpr std::array<char, kMaxBlockElements> kZeros{};
        isCutOff_ |= count > rest_.size();
        if (isCutOff_) return {kZeros.data(), count};
        const std::string_view bytes = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return bytes;
    }

    DeltaPlane plane(unsigned control, size_t count) {
        constexpr unsigned kAllZero = 2, kLiteral = 3;
        constexpr std::array<size_t, 5> kBits{0, 1, 2, 4, 8};
        DeltaPlane deltas{};
        if (control == kLiteral) std::ranges::copy(take(count), deltas.begin());
        if (control >= kAllZero) return deltas;
        const size_t groups = (count + kGroupElements - 1) / kGroupElements;
        const std::string_view header = take((groups + 3) / 4);
        for (size_t g = 0; g < groups; ++g)
            readGroup(kBits[control + lowFirstField(header, g, 2)], &deltas[g * kGroupElements]);
        return deltas;
    }

private:
    /// A narrow delta with all its bits set stands for a whole byte that follows the group.
    void readGroup(size_t bits, uint8_t* deltas) {
        const std::string_view packed = take(kGroupElements * bits / 8);
        for (size_t i = 0; bits > 0 && i < kGroupElements; ++i) {
            const unsigned delta = lowFirstField(packed, bits == 1 ? i : i ^ (8 / bits - 1), bits);
            deltas[i] = bits < 8 && delta == (1u << bits) - 1 ? uint8_t(take(1)[0]) : uint8_t(delta);
        }
    }

    std::string_view rest_;
    bool isCutOff_ = false;
};

/// A channel is four bytes of an element. Its mode says whether they are four numbers, two, or one pattern of bits.
uint32_t nextOfChannel(uint32_t last, uint32_t delta, uint8_t mode) {
    if (mode > 1) return last ^ std::rotr(delta, mode >> 4);
    const int bits = 8 << mode;
    const uint32_t mask = (1u << bits) - 1;
    uint32_t next = 0;
    for (int shift = 0; shift < 32; shift += bits) {
        const uint32_t zigzag = delta >> shift & mask;
        next |= (((last >> shift) + (zigzag % 2 == 1 ? ~(zigzag >> 1) : zigzag >> 1)) & mask) << shift;
    }
    return next;
}

template <class Unsigned>
void undoColorFilter(std::span<uint8_t> elements) {
    using Signed = std::make_signed_t<Unsigned>;
    std::array<Unsigned, 4> color{};
    for (size_t at = 0; at + sizeof color <= elements.size(); at += sizeof color) {
        std::memcpy(color.data(), &elements[at], sizeof color);
        const int white = (1 << std::max(int(std::bit_width(color[3])), 1)) - 1;  // alpha's top bit marks the precision
        const int luma = color[0];
        const int orange = int{Signed(color[1])};
        const int green = int{Signed(color[2])};
        const int alpha = color[3] & white >> 1;
        const std::array rgba{luma + orange - green, luma + green, luma - orange - green, 2 * alpha + alpha % 2};
        for (size_t c = 0; c < 4; ++c)
            color[c] = Unsigned(std::lround(double(std::clamp(rgba[c], 0, white)) / white * Unsigned(-1)));
        std::memcpy(&elements[at], color.data(), sizeof color);
    }
}

}  // namespace

bool decodeMeshoptAttributes(std::string_view stream, size_t stride, std::span<uint8_t> elements) {
    constexpr size_t kMinTail = 24;
    constexpr size_t kBlockBytes = 8192;
    const size_t channels = stride / 4;
    const size_t tail = std::max(stride + channels, kMinTail);
    if (stream.size() <= tail || !stream.starts_with('\xa1')) return false;

    // The tail has the element from which the first one differs, and then each channel's mode.
    const std::string_view modes = stream.substr(stream.size() - channels);
    if (!std::ranges::all_of(modes, [](uint8_t mode) { return mode < 2 || mode % 16 == 2; })) return false;
    std::array<uint32_t, 64> last{};
    std::memcpy(last.data(), modes.data() - stride, stride);

    PlaneReader reader{stream.substr(1, stream.size() - 1 - tail)};
    const size_t blockElements = std::min(kBlockBytes / stride / kGroupElements * kGroupElements, kMaxBlockElements);
    while (!elements.empty() && !reader.isCutOff()) {
        const size_t count = std::min(blockElements, elements.size() / stride);
        const std::string_view controls = reader.take(channels);
        for (size_t channel = 0; channel < channels; ++channel) {
            std::array<DeltaPlane, 4> planes{};
            for (size_t k = 0; k < 4; ++k) planes[k] = reader.plane(lowFirstField(controls, 4 * channel + k, 2), count);
            for (size_t i = 0; i < count; ++i) {
                const std::array delta{planes[0][i], planes[1][i], planes[2][i], planes[3][i]};
                last[channel] = nextOfChannel(last[channel], std::bit_cast<uint32_t>(delta), uint8_t(modes[channel]));
                std::memcpy(&elements[i * stride + 4 * channel], &last[channel], 4);
            }
        }
        elements = elements.subspan(count * stride);
    }
    return reader.isAtEnd();
}

void undoMeshoptColorFilter(std::span<uint8_t> elements, size_t stride) {
    stride == 4 ? undoColorFilter<uint8_t>(elements) : undoColorFilter<uint16_t>(elements);
}

}  // namespace lt
