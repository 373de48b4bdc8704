// A decision tree (Breiman and others, 1984): each node takes the plane that leaves the purest halves.
#include "bake/cells/part_tree.h"

namespace lt {
namespace {

class PartTreeGrower {
public:
    PartTreeGrower(std::vector<PartSample>& samples, std::span<const vec3> normals, float minGap)
        : normals_{normals}, minGap_{minGap} {
        for (PartSample& sample : samples) {
            const auto known = std::ranges::find(words_, sample.parts);
            const auto number = uint(known - words_.begin());
            if (known == words_.end()) words_.push_back(sample.parts);
            sample.parts = number;
        }
    }

    int grow(std::span<PartSample> samples, int depth) {
        constexpr int kMaxDepth = 20;
        std::vector<int> counts(words_.size());
        for (const PartSample& sample : samples) ++counts[sample.parts];
        const auto most = std::ranges::max_element(counts);
        const std::optional<vec4> plane =
            *most == std::ssize(samples) || depth == kMaxDepth ? std::nullopt : bestPlane(samples, counts);
        if (!plane) return PlaneTree::leaf(int(words_[most - counts.begin()]));
        const auto below =
            std::ranges::partition(samples, [&](const PartSample& s) { return heightAbove(*plane, s.point) > 0; });
        const size_t node = nodes.size();
        nodes.emplace_back();
        const int above = grow({samples.begin(), below.begin()}, depth + 1);
        const int under = grow(below, depth + 1);
        nodes[node] = {*plane, above, under};
        return int(node);
    }

    std::vector<PlaneTree::Node> nodes;

private:
    std::optional<vec4> bestPlane(std::span<const PartSample> samples, const std::vector<int>& counts) {
        const auto total = int(samples.size());
        int squares = 0;
        for (const int count : counts) squares += count * count;
        std::optional<vec4> best;
        float bestScore = 0;
        for (const vec3 normal : normals_) {
            heights_.clear();
            for (const PartSample& sample : samples) heights_.emplace_back(dot(normal, sample.point), sample.parts);
            std::ranges::sort(heights_);
            std::vector<int> below(counts.size());
            ivec2 sums{0, squares};  // of the squared counts below and above
            for (int i = 1; i < total; ++i) {
                const uint word = heights_[i - 1].second;
                sums += ivec2{2 * below[word] + 1, 1 - 2 * (counts[word] - below[word])};
                ++below[word];
                const float gap = heights_[i].first - heights_[i - 1].first;
                const float purity = float(sums.x) / float(i) + float(sums.y) / float(total - i);
                // Of two planes that part alike, the one with more room round it.
                if (gap < minGap_ || purity + 0.01f * gap <= bestScore) continue;
                bestScore = purity + 0.01f * gap;
                best = vec4{normal, gap / 2 - heights_[i].first};
            }
            if (bestScore >= float(total)) break;
        }
        return best;
    }

    std::span<const vec3> normals_;
    float minGap_;
    std::vector<uint> words_;  ///< a sample's `parts` is its word's place here
    std::vector<std::pair<float, uint>> heights_;
};

}  // namespace

std::vector<PlaneTree::Node> growPartTree(std::vector<PartSample> samples, std::span<const vec3> normals,
                                          float minGap) {
    PartTreeGrower grower{samples, normals, minGap};
    if (const int root = grower.grow(samples, 0); root < 0) return {{vec4{0}, root, root}};
    return std::move(grower.nodes);
}

}  // namespace lt
