#include "bake/doors/term_split.h"

#include <bit>
#include <numeric>

#include "base/parallel.h"
#include "lsao/color_layer.h"

namespace lt {
namespace {

/// A term that adds less than this to the others of its doors is merged into them.
constexpr float kNegligibleTerm = 0.015f;

/// One brick's light through some doors.
struct Term {
    DoorSet doors;
    std::vector<vec3> faces;  ///< six for each cell

    float total() const { return dot(std::accumulate(faces.begin(), faces.end(), vec3{0}), vec3{1}); }
};

/// A mean over the faces, so that one which looks into a dark corner counts as much as a bright one.
float shareOf(const Term& term, std::span<const float> beside) {
    constexpr float kMaxShare = 4;
    // This is of its cell's sum. A darker face may just have been missed by the lines.
    constexpr float kDarkestFace = 0.005f;
    float sum = 0;
    float lit = 0;
    for (size_t first = 0; first < beside.size(); first += 6) {
        const std::span<const float> faces = beside.subspan(first, 6);
        const float floor = kDarkestFace * std::accumulate(faces.begin(), faces.end(), 0.0f);
        for (size_t face = 0; face < 6; ++face) {
            const float own = dot(term.faces[first + face], vec3{1});
            const float others = std::max(faces[face], floor);
            if (own + others == 0) continue;
            sum += own < kMaxShare * others ? own / others : kMaxShare;
            ++lit;
        }
    }
    return sum / std::max(lit, 1.0f);
}

/// A term shows most when only its own doors are open. Beside it there is then the light of those kept terms whose
/// doors are among its own. If it adds little to those, it is merged into the largest of them.
void keepOrMerge(Term term, std::vector<Term>& kept) {
    if (std::ranges::all_of(term.faces, [](vec3 face) { return maxOf(face) <= kFaintTerm; })) return;
    Term* largest = nullptr;
    std::vector<float> beside(term.faces.size());
    for (Term& other : kept) {
        if (!term.doors.includes(other.doors)) continue;
        for (size_t i = 0; i < beside.size(); ++i) beside[i] += dot(other.faces[i], vec3{1});
        if (!largest || other.total() > largest->total()) largest = &other;
    }
    if (!largest || shareOf(term, beside) >= kNegligibleTerm) return kept.push_back(std::move(term));
    for (size_t i = 0; i < beside.size(); ++i) largest->faces[i] += term.faces[i];
}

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

void scaleToFinished(std::vector<Term>& terms, const DoorLight& light, size_t firstFace) {
    // Where the lines found no light, the whole brick's shares stand in.
    std::vector<float> usual;
    usual.reserve(terms.size());
    for (const Term& term : terms) usual.push_back(term.total() / float(3 * term.faces.size()) + 1e-20f);
    std::vector<float> parts(terms.size());
    for (size_t i = 0; i < terms[0].faces.size(); ++i) {
        for (int channel = 0; channel < (light.inColor ? 3 : 1); ++channel) {
            for (size_t term = 0; term < parts.size(); ++term) parts[term] = terms[term].faces[i][channel];
            if (std::ranges::max(parts) < 1e-20f) parts = usual;
            scaleTo(light.at(firstFace + i)[channel], parts);
            for (size_t term = 0; term < parts.size(); ++term) terms[term].faces[i][channel] = parts[term];
        }
    }
}

/// Empty if no door changes the brick's light.
DoorTerms splitBrick(uint index, const DoorLight& light, const TermPlan& plan, const DoorLight& baked) {
    const LsaoBrick& brick = plan.plan.layout->bricks[index];
    const std::vector<DoorSet>& planned = plan.brickTerms[index];
    if (planned.empty()) return {};
    const std::vector<vec3> dark(size_t{6} * cellCountOf(brick), vec3{0});
    std::vector<Term> terms;
    for (size_t term = planned.size(); term-- > 0;) {  // those with the fewest doors first
        Term own{planned[term], dark};
        for (size_t i = 0; i < dark.size(); ++i)
            own.faces[i] = baked.at(6 * (plan.termStarts[brick.firstCell + i / 6] + term) + i % 6);
        keepOrMerge(std::move(own), terms);
    }
    if (terms.empty()) terms.push_back({planned.back(), dark});
    if (terms.size() == 1 && terms[0].doors.empty()) return {};
    scaleToFinished(terms, light, size_t{6} * brick.firstCell);

    DoorTerms own{.bricks = {{index, uint(terms.size())}}};
    for (const Term& term : terms) {
        own.terms.push_back(term.doors);
        for (const vec3 face : term.faces) {
            if (light.inColor)
                std::ranges::copy(std::bit_cast<std::array<uint8_t, 4>>(encodeColor(face)),
                                  std::back_inserter(own.values));
            else
                own.values.push_back(encodeAmbient(face.x));
        }
    }
    return own;
}

}  // namespace

DoorTerms splitByDoors(const DoorLight& light, const TermPlan& plan, const std::vector<uint>& baked) {
    const DoorLight termCells{baked, light.inColor};
    std::vector<DoorTerms> bricks(plan.brickTerms.size());
    parallelFor(bricks.size(), [&](size_t b) { bricks[b] = splitBrick(uint(b), light, plan, termCells); });
    DoorTerms all;
    for (const DoorTerms& own : bricks) {
        all.bricks.insert(all.bricks.end(), own.bricks.begin(), own.bricks.end());
        all.terms.insert(all.terms.end(), own.terms.begin(), own.terms.end());
        all.values.insert(all.values.end(), own.values.begin(), own.values.end());
    }
    return all;
}

}  // namespace lt
