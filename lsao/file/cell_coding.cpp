// Light changes slowly from cell to cell, so a value is stored as its difference from a guess by its neighbours before
// it. docs/lsao-format.md specifies the same steps.
#include "lsao/file/cell_coding.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>

namespace lt {
namespace {

constexpr size_t kFaces = 6;
constexpr int kStepsAStop = 16;
constexpr int kTintStepsAStop = 12;
/// That of the brightest channel. Ten stops under it, any mantissa is 0.
constexpr int kTintSteps = 10 * kTintStepsAStop;

/// The step of its brightest channel, which is 0 for black; and those of red and of blue less that of green.
using ColorCode = std::array<int, 3>;

/// By a step within a stop, its mantissa in RGB9_E5. Below the least exponent's 256, the steps go on down to 1.
uint mantissaOf(int step) {
    static const auto kMantissas = [] {
        std::array<uint, kStepsAStop> all{};
        for (int i = 0; i < kStepsAStop; ++i) all[i] = std::lround(256 * std::exp2(double(i) / kStepsAStop));
        return all;
    }();
    return kMantissas[step];
}

/// Mantissas under 256 are only found at the least exponent, and these steps are theirs.
constexpr int kFaintSteps = 8 * kStepsAStop;

uint colorOf(const ColorCode& code) {
    if (code[0] <= 0) return 0;
    const int step = std::min(code[0] - 1, kFaintSteps + 32 * kStepsAStop - 1);
    const int exponent = step / kStepsAStop - 8;
    const uint peak = mantissaOf(step % kStepsAStop) >> std::max(-exponent, 0);
    const int green = kTintSteps - std::max({code[1], code[2], 0});
    static const auto kFractions = [] {
        std::array<double, kTintSteps + 1> all{};
        for (int i = 0; i <= kTintSteps; ++i) all[i] = std::exp2(double(i - kTintSteps) / kTintStepsAStop);
        return all;
    }();
    const auto channel = [&](int tint) { return uint(std::nearbyint(peak * kFractions[std::max(tint, 0)])); };
    return channel(green + code[1]) | channel(green) << 9 | channel(green + code[2]) << 18 |
           uint(std::max(exponent, 0)) << 27;
}

ColorCode codeOf(uint color) {
    // By a mantissa, the first step whose own is nearest.
    static const auto kSteps = [] {
        std::array<int, 512> steps{};
        for (int mantissa = 1; mantissa < 512; ++mantissa) {
            const auto errorOf = [&](int step) {
                return std::abs(int(mantissaOf(step % kStepsAStop) << step / kStepsAStop >> 8) - mantissa);
            };
            for (int step = 1; step <= kFaintSteps + kStepsAStop; ++step)
                if (errorOf(step) < errorOf(steps[mantissa])) steps[mantissa] = step;
        }
        return steps;
    }();
    const ivec3 channels{color & 511, color >> 9 & 511, color >> 18 & 511};
    const int peak = std::max({channels.r, channels.g, channels.b});
    if (peak == 0) return {};
    static const auto kLogs = [] {
        std::array<float, 512> logs{-kTintSteps};
        for (int mantissa = 1; mantissa < 512; ++mantissa)
            logs[mantissa] = kTintStepsAStop * std::log2(float(mantissa));
        return logs;
    }();
    const vec3 logs{kLogs[channels.r], kLogs[channels.g], kLogs[channels.b]};
    const ivec3 tints{max(logs - kLogs[peak] + (kTintSteps + 0.5f), 0.0f)};
    return {1 + kSteps[peak] + int(color >> 27) * kStepsAStop, tints.r - tints.g, tints.b - tints.g};
}

/// Calls `step(index, guess)` for each cell in turn, which gives its value.
void walkCells(std::span<const uint64_t> masks, const auto& step) {
    size_t index = 0;
    int last = 0;
    std::array<int, 64> values{};
    for (const uint64_t mask : masks) {
        // The cells whose neighbour before them along each axis is stored.
        const uint64_t afterX = mask << 1 & 0xeeee'eeee'eeee'eeee;
        const uint64_t afterY = mask << 4 & 0xfff0'fff0'fff0'fff0;
        const uint64_t afterZ = mask << 16;
        for (uint64_t left = mask; left != 0; left &= left - 1) {
            const int bit = std::countr_zero(left);
            const auto before = [&](uint64_t stored, int stride, int otherwise) {
                return (stored >> bit & 1) != 0 ? values[bit - stride] : otherwise;
            };
            // Light changes most from layer to layer, so the one under it counts least.
            const int x = before(afterX, 1, before(afterZ, 16, before(afterY, 4, last)));
            const int z = before(afterZ, 16, x);
            const int y = before(afterY, 4, (x + z) / 2);
            last = values[bit] = step(index++, std::clamp(y, std::min(x, z), std::max(x, z)));
        }
    }
}

/// Values are never negative in a plane.
std::string encodePlane(std::span<const uint64_t> masks, const auto& valueOf) {
    std::string plane;
    walkCells(masks, [&](size_t cell, int guess) {
        const int value = valueOf(cell);
        uint folded = value >= guess ? 2 * (value - guess) : 2 * (guess - value) - 1;
        for (; folded >= 255; folded -= 255) plane += char(255);
        plane += char(folded);
        return value;
    });
    return plane;
}

bool decodePlane(std::span<const uint64_t> masks, std::string_view plane, const auto& store) {
    constexpr int kMaxValue = 1023;
    size_t next = 0;
    walkCells(masks, [&](size_t cell, int guess) {
        int folded = 0;
        for (uint8_t byte = 255; byte == 255 && folded < 4 * kMaxValue; ++next)
            folded += byte = next < plane.size() ? plane[next] : 0;
        const int value = std::clamp(guess + (folded % 2 == 0 ? folded / 2 : -(folded + 1) / 2), 0, kMaxValue);
        store(cell, value);
        return value;
    });
    return next == plane.size();
}

/// Large levels are worth a thread for each face.
void forEachFace(size_t cells, const auto& work) {
    constexpr size_t kWorthThreads = 50'000;
    std::array<std::future<void>, kFaces> jobs;
    for (size_t face = 0; face < kFaces; ++face)
        jobs[face] = std::async(cells < kWorthThreads ? std::launch::deferred : std::launch::async, work, face);
    for (std::future<void>& job : jobs) job.get();
}

uint colorAt(std::span<const std::byte> cells, size_t index) {
    uint color = 0;
    std::memcpy(&color, &cells[index * sizeof color], sizeof color);
    return color;
}

void storeColor(std::span<std::byte> cells, size_t index, uint color) {
    std::memcpy(&cells[index * sizeof color], &color, sizeof color);
}

/// What makes each of a colour's numbers positive.
constexpr ColorCode kOffsets{0, kTintSteps, kTintSteps};

}  // namespace

uint roundForFile(uint color) {
    return colorOf(codeOf(color));
}

void roundForFile(ColorLayer& layer) {
    for (const std::span<std::byte> cells :
         {std::as_writable_bytes(std::span{layer.words}.subspan(size_t{1} + layer.words[0])),
          std::as_writable_bytes(std::span{layer.doorTerms.values})}) {
        const size_t count = cells.size() / kColorCellBytes;
        // Each of the six threads takes a run of as many colours as there are cells.
        forEachFace(count, [&](size_t run) {
            for (size_t i = run * count; i < (run + 1) * count; ++i)
                storeColor(cells, i, roundForFile(colorAt(cells, i)));
        });
    }
}

size_t planeCountFor(size_t cellBytes) {
    return cellBytes == kColorCellBytes ? 3 * kFaces : kFaces;
}

CellPlanes encodeCells(std::span<const uint64_t> masks, std::span<const std::byte> cells, size_t cellBytes) {
    const size_t count = cells.size() / cellBytes;
    CellPlanes planes(planeCountFor(cellBytes));
    forEachFace(count, [&](size_t face) {
        if (cellBytes == kAmbientCellBytes) {
            planes[face] = encodePlane(masks, [&](size_t cell) { return int(cells[cell * cellBytes + face]); });
            return;
        }
        std::vector<glm::i16vec3> codes(count);
        for (size_t cell = 0; cell < count; ++cell) {
            const ColorCode code = codeOf(colorAt(cells, cell * kFaces + face));
            codes[cell] = {code[0], code[1], code[2]};
        }
        for (int i = 0; i < 3; ++i)
            planes[i * kFaces + face] = encodePlane(masks, [&](size_t cell) { return codes[cell][i] + kOffsets[i]; });
    });
    return planes;
}

bool decodeCells(std::span<const uint64_t> masks, std::span<const std::string_view> planes, std::span<std::byte> cells,
                 size_t cellBytes) {
    const size_t count = cells.size() / cellBytes;
    std::array<bool, kFaces> fits{};
    forEachFace(count, [&](size_t face) {
        if (cellBytes == kAmbientCellBytes) {
            fits[face] = decodePlane(masks, planes[face], [&](size_t cell, int value) {
                cells[cell * cellBytes + face] = std::byte(value);
            });
            return;
        }
        std::vector<glm::i16vec3> codes(count);
        fits[face] = true;
        for (int i = 0; i < 3; ++i)
            fits[face] &= decodePlane(masks, planes[i * kFaces + face],
                                      [&](size_t cell, int value) { codes[cell][i] = int16_t(value - kOffsets[i]); });
        for (size_t cell = 0; cell < count; ++cell)
            storeColor(cells, cell * kFaces + face, colorOf({codes[cell][0], codes[cell][1], codes[cell][2]}));
    });
    return std::ranges::count(fits, false) == 0;
}

}  // namespace lt
