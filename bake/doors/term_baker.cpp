// Light is linear, so it can be split by the set of doors that each path passes. The light of any state is then the sum
// of those terms, each times the product of its doors' fractions. For open and shut doors that is exact, and doors in a
// row multiply as they should. There are as many sets as states, but few matter in any one brick:
//   1. Passes bounce the light from darkness through the bricks near the doors, with its terms kept apart. After each,
//      a brick drops the terms that add little, and the bricks next to those that doors affect are taken in.
//   2. Further passes are averaged.
//   3. The terms are scaled to add up to the finished cells, which have had more lines.
#include "bake/doors/term_baker.h"

#include <bit>

#include "bake/convergence.h"
#include "bake/doors/affected_bricks.h"

namespace lt {
namespace {

/// A term that adds less than this to the others of its doors is merged into them. Bounces multiply it by about three.
constexpr float kNegligibleTerm = 0.015f;
constexpr size_t kMaxTerms = 16;
/// No exposure shows a term that is nowhere brighter.
constexpr float kFaintTerm = 1e-7f;
/// A face with less weight than this, which is about four lines, is filled from its neighbours.
constexpr float kEnoughWeight = 1;
constexpr uint kLinesAPass = 32;

/// Scales the terms of one value to add up to `finished`. The larger a term, the more of the change it takes: the
/// difference is mostly its noise, which a faint term must not inherit.
void scaleTo(float finished, std::span<float> terms) {
    const float sum = std::accumulate(terms.begin(), terms.end(), 0.0f);
    float squares = 0;
    for (const float term : terms) squares += term / sum * (term / sum);
    float scaled = 0;
    for (float& term : terms) scaled += term *= std::pow(finished / sum, term / sum / squares);
    for (float& term : terms) term = scaled > 0 ? term * finished / scaled : 0;
}

void appendTerm(std::span<const float> values, std::vector<uint8_t>& bytes) {
    for (const float value : values) bytes.push_back(encodeAmbient(value));
}

void appendTerm(std::span<const vec3> values, std::vector<uint8_t>& bytes) {
    for (const vec3 value : values)
        std::ranges::copy(std::bit_cast<std::array<uint8_t, 4>>(encodeColor(value)), std::back_inserter(bytes));
}

template <class Value>
class TermBaker {
    using Terms = BrickTerms<Value>;
    static constexpr bool kInColor = TermTracer<Value>::kInColor;
    static constexpr int kChannels = kInColor ? 3 : 1;

public:
    TermBaker(const GeneratorInput& input, const DoorLight& light, const Progress& progress)
        : input_{input},
          layout_{*input.plan.layout},
          light_{light},
          progress_{progress},
          zones_{*input.level.areas, light.sourceAreas},
          tracer_{input, light},
          affected_{*input.level.areas, input.plan, zones_, [this](uint brick) { return isLit(brick); }},
          sums_(layout_.bricks.size()) {
        if constexpr (kInColor)
            for (const auto& [key, faces] : light.surfaces->throughDoors) affected_.addCell(key.first);
    }

    DoorTerms bake() {
        constexpr float kBouncingPart = 0.4f;  // of the progress bar
        const int asked = input_.settings.bounces;
        tracer_.reflects = asked != 0;
        Convergence convergence{layout_.grids.size()};
        // The direct light on the surfaces is a colour layer's first bounce.
        const int most = asked == kAuto ? kMaxBounces : asked - int(kInColor && !input_.sky);
        showNewBricks();
        for (int bounce = 0; bounce < most; ++bounce) {
            const auto done = [](int bounces) { return kBouncingPart * (1 - std::pow(0.85f, float(bounces))); };
            runPass(spreadLines(bounce * kLinesAPass, kLinesAPass, input_.settings.seed), true,
                    {done(bounce), done(bounce + 1)});
            feedBack();
            const bool grew = affected_.grow([&](uint brick) { return dependsOnDoors(brick); });
            showNewBricks();
            // Noise alone takes in some brick of a large level in every pass, so growth holds the end off only so long.
            constexpr int kMaxGrowingPasses = 16;
            if (convergence.add(areaSums()) && (!grew || bounce >= kMaxGrowingPasses) && asked == kAuto) break;
        }

        if (most > 0) leaveUnaffected();
        const uint lines = refiningLines();
        for (uint spent = 0; spent < lines;) {
            const uint count = std::max(std::bit_floor(spent / 2), kLinesAPass);
            const auto done = [&](uint some) {
                return glm::mix(kBouncingPart, 1.0f, std::min(float(some) / float(lines), 1.0f));
            };
            runPass(spreadLines(spent, count, hashBits(input_.settings.seed + 1)), spent == 0,
                    {done(spent), done(spent + count)});
            spent += count;
            if (asked == kAuto) feedBack();
        }
        return finish();
    }

private:
    bool isLit(uint brick) const {
        for (uint i = 0; i < 6 * cellCountOf(layout_.bricks[brick]); ++i)
            if (sumOfChannels(tracer_.finished(layout_.bricks[brick].firstCell + i / 6, i % 6)) > 0) return true;
        return false;
    }
    bool dependsOnDoors(uint brick) const {
        const std::optional<Terms>& terms = tracer_.shown[brick];
        return terms && terms->dependsOnDoors();
    }
    AreaId areaOf(uint brick) const { return AreaId(input_.plan.sites[layout_.bricks[brick].firstCell].area); }

    void showNewBricks() {
        for (const uint brick : std::span{affected_.bricks()}.subspan(bricks_.size())) {
            bricks_.push_back(brick);
            tracer_.shown[brick] = withDirect(brick, Terms{cellCountOf(layout_.bricks[brick])});
        }
    }

    /// Their sums stay, to fill their neighbours' cells.
    void leaveUnaffected() {
        std::erase_if(bricks_, [&](uint brick) {
            if (dependsOnDoors(brick) || !zones_.lets(areaOf(brick), {})) return false;
            tracer_.shown[brick].reset();
            return true;
        });
    }

    uint refiningLines() const {
        constexpr double kLineBudget = 1.2e7;
        constexpr uint kLayerPart = 2;
        double cells = 1;
        for (const uint brick : bricks_) cells += cellCountOf(layout_.bricks[brick]);
        const int asked = input_.settings.lines;
        return (asked == kAuto ? uint(std::clamp(kLineBudget / cells, 192.0, 2048.0)) : uint(asked)) /
               (kInColor ? kLayerPart : 1);
    }

    void runPass(const std::vector<Line>& lines, bool isAfresh, vec2 span) {
        const Progress part = partOf(progress_, span.x, span.y);
        parallelFor(bricks_.size(), part, "splitting the light by doors", [&](size_t i) {
            const LsaoBrick& brick = layout_.bricks[bricks_[i]];
            TermSums<Value>& sums = sums_[bricks_[i]];
            if (isAfresh) sums = {Terms{cellCountOf(brick)}, std::vector<float>(size_t{6} * cellCountOf(brick))};
            std::vector<uint> cells;
            for (uint cell = brick.firstCell; cell < brick.firstCell + cellCountOf(brick); ++cell)
                if (mayHaveOwnAir(input_.plan.sites[cell])) cells.push_back(cell);
            tracer_.trace(bricks_[i], cells, lines, sums);
            // A brick that has not been taken in passes for one that needs no door, which it may not be.
            sums.light.simplify(kNegligibleTerm / 4, 3 * kMaxTerms,
                                [&](const DoorSet& doors, auto) { return zones_.lets(areaOf(bricks_[i]), doors); });
        });
    }

    /// Adds a cell's sums to another's faces, times a factor.
    void addCell(uint cell, float factor, size_t offset, Terms& to) const {
        const uint brick = tracer_.brickOf(cell);
        const Terms& from = sums_[brick].light;
        const size_t first = size_t{6} * (cell - layout_.bricks[brick].firstCell);
        for (size_t term = 0; term < from.size(); ++term) {
            const std::span<Value> faces = to.through(from.doorsOf(term)).subspan(offset);
            for (size_t face = 0; face < 6; ++face) faces[face] += from[term][first + face] * factor;
        }
    }

    std::span<const float> weightsOf(uint cell) const {
        const uint brick = tracer_.brickOf(cell);
        const std::span<const float> weights = sums_[brick].weights;
        return weights.empty() ? weights : weights.subspan(size_t{6} * (cell - layout_.bricks[brick].firstCell), 6);
    }

    /// The mean of the lines so far. A cell's neighbours count for `borrowed` of their own lines' weight, and a face
    /// with next to no air lives on them alone.
    Terms meanOf(uint brick, float borrowed) const {
        constexpr float kFilling = 0.002f;
        const SiteSampler sampler{layout_, {}};
        const uint cells = cellCountOf(layout_.bricks[brick]);
        Terms mean{cells};
        for (uint i = 0; i < cells; ++i) {
            const uint cell = layout_.bricks[brick].firstCell + i;
            const CellSite& site = input_.plan.sites[cell];
            std::array<float, 6> weights{};
            const auto add = [&](uint other, float factor) {
                const std::span<const float> own = weightsOf(other);
                if (own.empty() || own[0] == 0) return;
                addCell(other, factor, size_t{6} * i, mean);
                for (size_t face = 0; face < 6; ++face) weights[face] += own[face] * factor;
            };
            add(cell, 1);
            const float share = std::ranges::min(weights) < kEnoughWeight ? std::max(borrowed, kFilling) : borrowed;
            const ivec3 at = sampler.cellOfSite(site);
            for (int k = 0; k < 27 && share > 0; ++k) {
                const ivec3 offset = ivec3{k % 3, k / 3 % 3, k / 9} - 1;
                const int steps = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
                if (const uint other = sampler.neighbourOf(site, at, k); steps > 0 && other != kLsaoNoCell)
                    add(other, share * (steps == 1 ? 1 : steps == 2 ? 0.05f : 0.01f));
            }
            for (size_t term = 0; term < mean.size(); ++term)
                for (size_t face = 0; face < 6; ++face)
                    mean[term][size_t{6} * i + face] /= std::max(weights[face], 1e-20f);
        }
        return mean;
    }

    static void simplify(Terms& terms) {
        terms.simplify(kNegligibleTerm, kMaxTerms, [](const DoorSet&, std::span<const Value> values) {
            return std::ranges::any_of(values, [](Value value) { return sumOfChannels(value) > kFaintTerm; });
        });
    }

    /// With the direct light of the lamps or the sun, which the surfaces reflect too.
    Terms withDirect(uint brick, Terms terms) const {
        if constexpr (kInColor) {
            const LsaoBrick& own = layout_.bricks[brick];
            std::vector<vec3> rest;
            for (const uint color :
                 std::span{light_.surfaces->colors}.subspan(size_t{6} * own.firstCell, size_t{6} * cellCountOf(own)))
                rest.push_back(lsaoDecodeColor(color));
            const auto& parts = light_.surfaces->throughDoors;
            const DoorSet lowest{{}};
            for (auto part = parts.lower_bound({own.firstCell, lowest});
                 part != parts.end() && part->first.first < own.firstCell + cellCountOf(own); ++part) {
                const size_t first = size_t{6} * (part->first.first - own.firstCell);
                const std::span<vec3> faces = terms.through(part->first.second);
                for (size_t face = 0; face < 6; ++face) {
                    faces[first + face] += part->second[face];
                    rest[first + face] -= part->second[face];
                }
            }
            if (zones_.lets(areaOf(brick), {})) {
                const std::span<vec3> faces = terms.through({});
                for (size_t i = 0; i < rest.size(); ++i) faces[i] += max(rest[i], 0.0f);
            }
        }
        simplify(terms);
        return terms;
    }

    void feedBack() {
        parallelFor(bricks_.size(),
                    [&](size_t i) { tracer_.shown[bricks_[i]] = withDirect(bricks_[i], meanOf(bricks_[i], 0)); });
    }

    std::vector<double> areaSums() const {
        std::vector<double> sums(layout_.grids.size());
        for (const uint brick : bricks_) {
            const Terms& terms = sums_[brick].light;
            for (size_t term = 0; term < terms.size(); ++term)
                for (const Value value : terms[term]) sums[size_t(areaOf(brick))] += sumOfChannels(value);
        }
        return sums;
    }

    Terms scaledToFinished(uint brick) const {
        constexpr float kSmoothing = 0.15f;
        const LsaoBrick& own = layout_.bricks[brick];
        Terms terms = meanOf(brick, kSmoothing);
        simplify(terms);
        // Where these lines found no light, the whole brick's shares stand in.
        if (terms.size() == 0)
            terms.through(zones_.lets(areaOf(brick), {}) ? DoorSet{} : zones_.anyDoorOf(areaOf(brick)));
        std::vector<float> usual(terms.size(), 1e-20f);
        for (size_t term = 0; term < terms.size(); ++term)
            for (const Value value : terms[term])
                usual[term] += sumOfChannels(value) / float(6 * kChannels * cellCountOf(own));
        const auto channelOf = [](Value& value, int channel) -> float& {
            if constexpr (kInColor)
                return value[channel];
            else
                return value;
        };
        std::vector<float> parts(terms.size());
        for (uint i = 0; i < 6 * cellCountOf(own); ++i) {
            Value finished = tracer_.finished(own.firstCell + i / 6, i % 6);
            for (int channel = 0; channel < kChannels; ++channel) {
                for (size_t term = 0; term < parts.size(); ++term) parts[term] = channelOf(terms[term][i], channel);
                if (std::ranges::max(parts) < 1e-20f) parts = usual;
                scaleTo(channelOf(finished, channel), parts);
                for (size_t term = 0; term < parts.size(); ++term) channelOf(terms[term][i], channel) = parts[term];
            }
        }
        return terms;
    }

    DoorTerms finish() {
        std::ranges::sort(bricks_);
        parallelFor(bricks_.size(), [&](size_t i) { tracer_.shown[bricks_[i]] = scaledToFinished(bricks_[i]); });
        DoorTerms all;
        for (const uint brick : bricks_) {
            const std::optional<Terms>& terms = tracer_.shown[brick];
            if (!terms || !terms->dependsOnDoors()) continue;
            all.bricks.push_back({brick, uint(terms->size())});
            for (size_t term = 0; term < terms->size(); ++term) {
                all.terms.push_back(terms->doorsOf(term));
                appendTerm((*terms)[term], all.values);
            }
        }
        return all;
    }

    const GeneratorInput& input_;
    const CellLayout& layout_;
    const DoorLight& light_;
    const Progress& progress_;
    Zones zones_;
    TermTracer<Value> tracer_;
    AffectedBricks affected_;
    std::vector<uint> bricks_;           ///< that get lines
    std::vector<TermSums<Value>> sums_;  ///< by brick
};

}  // namespace

DoorTerms bakeDoorTerms(const GeneratorInput& input, const DoorLight& light, const Progress& progress) {
    if (input.level.areas->doors().empty() || !input.settings.visAreas) return {};
    return light.surfaces ? TermBaker<vec3>{input, light, progress}.bake()
                          : TermBaker<float>{input, light, progress}.bake();
}

}  // namespace lt
