// A decision tree (Breiman and others, 1984): each node takes the plane that leaves the purest halves. Sets of samples
// are rows of bits, so a plane is tried by counting.
#include "bake/parts/part_tree.h"

#include <algorithm>
#include <bit>

namespace lt {
namespace {

/// Sets of samples, one after the other.
class SampleSets {
public:
    explicit SampleSets(size_t samples) : words_{(samples + 63) / 64} {}

    size_t size() const { return bits_.size() / words_; }
    void resize(size_t sets) { bits_.resize(sets * words_); }
    std::span<uint64_t> operator[](size_t set) { return {&bits_[set * words_], words_}; }

private:
    size_t words_;
    std::vector<uint64_t> bits_;
};

int countOfBoth(std::span<const uint64_t> a, std::span<const uint64_t> b) {
    int count = 0;
    for (size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
    return count;
}

class PartTreeGrower {
public:
    PartTreeGrower(std::span<const PartSample> samples, std::span<const vec4> planes)
        : planes_{planes}, above_{samples.size()}, sets_{samples.size()} {
        above_.resize(planes.size());
        findSamplesAbove(samples);
        for (size_t i = 0; i < samples.size(); ++i) {
            const auto set = size_t(std::ranges::find(classes_, samples[i].parts, &Class::parts) - classes_.begin());
            if (set == classes_.size()) {
                classes_.push_back({samples[i].parts});
                sets_.resize(set + 1);
            }
            sets_[set][i / 64] |= uint64_t{1} << i % 64;
            ++classes_[set].count;
        }
    }

    /// For the samples of the classes from `first` on.
    int grow(size_t first, int depth) {
        constexpr int kMaxDepth = 20;
        const size_t end = classes_.size();
        const std::optional<size_t> plane = end - first == 1 || depth == kMaxDepth ? std::nullopt : bestPlane(first);
        if (!plane)
            return PlaneTree::leaf(int(std::ranges::max(std::span{classes_}.subspan(first), {}, &Class::count).parts));
        const size_t node = nodes.size();
        nodes.push_back({middleOfWall(*plane, first), 0, 0});
        std::array<int, 2> halves{};
        for (size_t half = 0; half < 2; ++half) {
            for (size_t set = first; set < end; ++set) addHalfOf(set, *plane, half == 0);
            halves[half] = grow(end, depth + 1);
            classes_.resize(end);
        }
        if (halves[0] == halves[1]) {
            nodes.pop_back();
            return halves[0];
        }
        nodes[node].above = halves[0];
        nodes[node].below = halves[1];
        return int(node);
    }

    std::vector<PlaneTree::Node> nodes;

private:
    /// The samples of a node that read alike.
    struct Class {
        uint parts = 0;
        int count = 0;
    };

    /// Four samples at a time. Bits past the last sample may be set, and no class has those.
    void findSamplesAbove(std::span<const PartSample> samples) {
        using Floats [[gnu::vector_size(16)]] = float;
        using Flags [[gnu::vector_size(16)]] = int;
        constexpr size_t kSamplesAHalf = 32;
        for (size_t first = 0; first < samples.size(); first += kSamplesAHalf) {
            struct {
                Floats x, y, z;
            } fours[kSamplesAHalf / 4]{};
            for (size_t i = 0; i < std::min(kSamplesAHalf, samples.size() - first); ++i) {
                const vec3 point = samples[first + i].point;
                fours[i / 4].x[i % 4] = point.x;
                fours[i / 4].y[i % 4] = point.y;
                fours[i / 4].z[i % 4] = point.z;
            }
            for (size_t p = 0; p < planes_.size(); ++p) {
                const vec4 plane = planes_[p];
                Flags bits{};
                Flags next{1, 2, 4, 8};
                for (const auto& [x, y, z] : fours) {
                    bits |= (x * plane.x + y * plane.y + z * plane.z + plane.w > 0) & next;
                    next <<= 4;
                }
                above_[p][first / 64] |= uint64_t{uint(bits[0] | bits[1] | bits[2] | bits[3])} << first % 64;
            }
        }
    }

    void addHalfOf(size_t set, size_t plane, bool isAbove) {
        const int above = countOfBoth(sets_[set], above_[plane]);
        const int count = isAbove ? above : classes_[set].count - above;
        if (count == 0) return;
        const size_t added = classes_.size();
        classes_.push_back({classes_[set].parts, count});
        sets_.resize(added + 1);
        for (size_t i = 0; i < sets_[set].size(); ++i)
            sets_[added][i] = sets_[set][i] & (isAbove ? above_[plane][i] : ~above_[plane][i]);
    }

    std::optional<size_t> bestPlane(size_t first) {
        std::optional<size_t> best;
        float bestPurity = 0;
        for (size_t plane = 0; plane < planes_.size(); ++plane) {
            vec2 counts{0};
            vec2 squares{0};
            for (size_t set = first; set < classes_.size(); ++set) {
                const int above = countOfBoth(sets_[set], above_[plane]);
                const vec2 halves{above, classes_[set].count - above};
                counts += halves;
                squares += halves * halves;
            }
            if (counts.x == 0 || counts.y == 0) continue;
            const float purity = squares.x / counts.x + squares.y / counts.y;
            if (purity <= bestPurity) continue;
            bestPurity = purity;
            best = plane;
            if (purity == counts.x + counts.y) break;
        }
        return best;
    }

    /// Half way to the wall's other face, where it has one, so that a renderer's rounding does not cross it.
    vec4 middleOfWall(size_t index, size_t first) {
        constexpr float kOpposite = -0.99f;
        const vec4 plane = planes_[index];
        for (size_t other = 0; other < planes_.size(); ++other) {
            bool partsAlike = dot(vec3{plane}, vec3{planes_[other]}) < kOpposite;
            for (size_t set = first; set < classes_.size() && partsAlike; ++set)
                for (size_t i = 0; i < sets_[set].size(); ++i)
                    partsAlike &= (sets_[set][i] & ~(above_[index][i] ^ above_[other][i])) == 0;
            if (partsAlike) return (plane - planes_[other]) / 2.0f;
        }
        return plane;
    }

    std::span<const vec4> planes_;
    SampleSets above_;  ///< by plane
    SampleSets sets_;   ///< by class
    std::vector<Class> classes_;
};

}  // namespace

std::vector<PlaneTree::Node> growPartTree(std::span<const PartSample> samples, std::span<const vec4> planes) {
    PartTreeGrower grower{samples, planes};
    if (const int root = grower.grow(0, 0); root < 0) return {{vec4{0}, root, root}};
    return std::move(grower.nodes);
}

}  // namespace lt
