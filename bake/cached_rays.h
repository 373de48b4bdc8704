#pragma once

#include <glm/ext/vector_float1.hpp>

#include "bake/host_generator.h"

namespace lt {

/// The rays of one pass through one cell, each reduced to the cell that lights its end. Surfaces do not move between
/// bounces, so the pass can be lit again with no tracing. `Cells` is AmbientCells or ColorCells.
template <class Cells>
struct CachedRays {
    using Brightness = glm::vec<Cells::kChannels, float>;
    using CellSums = typename Cells::CellSums;

    /// Three faces of a cell, one on each axis, and how much each counts.
    struct FaceWeights {
        std::array<uint8_t, 3> weights{};  ///< in 255ths
        uint8_t negatives = 0;             ///< a bit for each axis

        void set(int face, float weight) {
            weights[face / 2] = uint8_t(std::min(weight * 255 + 0.5f, 255.0f));
            negatives |= uint8_t(face % 2 << face / 2);
        }
        int face(int axis) const { return 2 * axis + (negatives >> axis & 1); }
    };

    /// A ray that ends on a surface.
    struct Ray {
        uint source;  ///< the cell that the surface reads
        FaceWeights from;
        FaceWeights to;
        Brightness gain;  ///< the albedo, times the ray's weight
    };

    /// Fills the cell's sums. `cell` is its first term.
    void lightWith(const Cells& cells, uint cell, std::span<CellSums> sums) const {
        std::ranges::copy(unbounced, sums.begin());
        if (cells.terms) return lightTerms(cells, cell, sums);
        for (const Ray& ray : rays) add(ray, sums[0], [&](int face) { return cells.lightAtFace(ray.source, face); });
    }

    std::vector<CellSums> unbounced;  ///< by term: the weights, and the sky's light
    std::vector<Ray> rays;
    std::vector<uvec2> doors;  ///< that each ray passes, if there are terms

private:
    static void add(const Ray& ray, CellSums& sums, const auto& lightAtFace) {
        Brightness light{0};
        for (int axis = 0; axis < 3; ++axis) light += lightAtFace(ray.from.face(axis)) * float(ray.from.weights[axis]);
        light *= ray.gain * (1.0f / (255 * 255));
        for (int axis = 0; axis < 3; ++axis)
            for (int k = 0; k < Cells::kChannels; ++k)
                sums.light[ray.to.face(axis) * Cells::kChannels + k] += light[k] * float(ray.to.weights[axis]);
    }

    /// Each term at a ray's end goes to the term that has the ray's doors too.
    void lightTerms(const Cells& cells, uint cell, std::span<CellSums> sums) const {
        const TermPlan& terms = *cells.terms;
        Cells unsplit = cells;
        unsplit.lsaoCellWords = terms.unsplit.data();
        for (size_t i = 0; i < rays.size(); ++i) {
            const Ray& ray = rays[i];
            const uint first = terms.termStarts[ray.source];
            const uint end = terms.termStarts[ray.source + 1];
            if (CellSums* own = first == end ? sumsThrough(&terms, cell, sums, doors[i]) : nullptr)
                add(ray, *own, [&](int face) { return unsplit.storedFace(ray.source, face); });
            for (uint term = first; term < end; ++term)
                if (CellSums* own = sumsThrough(&terms, cell, sums, doors[i] | terms.termCells[term].doors))
                    add(ray, *own, [&](int face) { return cells.lightAtFace(term, face); });
        }
    }
};

}  // namespace lt
