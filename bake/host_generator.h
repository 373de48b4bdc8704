#pragma once

#include "bake/cell_lines.h"
#include "base/assert.h"

namespace lt {

/// Among a cell's sums, those that take the light which has passed the doors; null if none does.
template <class CellSums>
CellSums* sumsThrough(const TermPlan* terms, uint cell, std::span<CellSums> sums, uvec2 doors) {
    if (!terms) return sums.data();
    const uint term = terms->termFor(cell, cell + uint(sums.size()), doors);
    return term == kLsaoNoCell ? nullptr : &sums[term - cell];
}

/// What the generators that run on the CPU share: the cells' totals. `Cells` is AmbientCells or ColorCells.
template <class Cells>
class HostGenerator : public Generator {
public:
    explicit HostGenerator(const GeneratorInput& input)
        : input_{input},
          states_(input.plan.sites.size()),
          lastReports_(states_.size()),
          fedBack_(Cells::wordCount(states_.size())) {}

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        LT_ASSERT(pass.lines.size() % kLinesAPoint == 0);
        reports_.resize(pass.cells.size());
        const Cells update = cellsFrom(fedBack_);
        std::vector<uint> slots;  // where each cell's terms start in the pass; one set of lines serves them all
        for (uint slot = 0; slot < pass.cells.size(); slot += termCountOf(pass.cells[slot])) slots.push_back(slot);
        const size_t chunk = RayPacket::kSize * coreCount() * std::max(size_t{16384} / pass.lines.size(), size_t{4});
        for (size_t first = 0; first < slots.size(); first += chunk) {
            tick(float(first) / float(slots.size()));
            const size_t last = std::min(first + chunk, slots.size());
            parallelFor((last - first + RayPacket::kSize - 1) / RayPacket::kSize, [&](size_t packet) {
                const size_t start = first + packet * RayPacket::kSize;
                runPacket(std::span{slots}.subspan(start, std::min(RayPacket::kSize, last - start)), pass, update);
            });
        }
        return reports_;
    }

    void takeOver(const KeptCells& kept) override {
        fedBack_ = kept.cellWords;
        const Cells cells = cellsFrom(fedBack_);
        parallelFor(states_.size(), [&](size_t cell) {
            if (kept.has(cell)) cells.takeOverCell(uint(cell));
        });
        hasFedBack_ = true;
    }

    void feedBack(uint pass) override {
        fedBack_ = encode(fedBack_, pass);
        hasFedBack_ = true;
    }

    std::vector<uint> cellWords(Filter filter) override {
        std::vector<uint> words = encode(encode(fedBack_, kAllPasses), kAllPasses);
        if (filter == Filter::None) return words;
        for (const float left : kVarianceLeft) {
            const Cells cells = cellsFrom(words);
            words = cells.encode(states_.size(),
                                 [&](uint cell) { return cells.filteredFaces(cell, left, filter == Filter::Early); });
        }
        return words;
    }

protected:
    using CellSums = typename Cells::CellSums;
    /// A cell's sums: one for each of its terms, or just one. The weights go to the first.
    using TermSums = std::span<CellSums>;

    /// One pass through up to a packet of cells that follow each other, each named by its first term. `cells` has the
    /// light so far.
    virtual void traceCells(std::span<const uint> indices, const Pass& pass, const Cells& cells,
                            std::span<const TermSums> sums) = 0;

    const GeneratorInput& input() const { return input_; }
    bool hasFedBack() const { return hasFedBack_; }

private:
    uint termCountOf(uint cell) const { return input_.terms ? input_.terms->termCells[cell].end - cell : 1; }

    void runPacket(std::span<const uint> slots, const Pass& pass, const Cells& cells) {
        std::array<uint, RayPacket::kSize> indices{};
        std::array<TermSums, RayPacket::kSize> sums;
        std::vector<CellSums> all(slots.back() + termCountOf(pass.cells[slots.back()]) - slots[0]);
        for (size_t c = 0; c < slots.size(); ++c) {
            indices[c] = pass.cells[slots[c]];
            sums[c] = std::span{all}.subspan(slots[c] - slots[0], termCountOf(indices[c]));
        }
        traceCells(std::span{indices}.first(slots.size()), pass, cells, sums);
        for (size_t c = 0; c < slots.size(); ++c) {
            for (uint term = 0; term < sums[c].size(); ++term) {
                CellSums own = sums[c][term];
                std::ranges::copy(sums[c][0].weight, own.weight);
                reports_[slots[c] + term] = cells.accumulatePass(indices[c] + term, own, pass.keep, pass.number);
            }
        }
    }

    Cells cellsFrom(const std::vector<uint>& words) {
        Cells cells{{{*input_.plan.layout, words}, input_.plan.sites.data(), lastReports_.data(), input_.terms},
                    states_.data()};
        if constexpr (Cells::kChannels == 3) {
            cells.sourceWords = input_.sources ? input_.sources->data() : nullptr;
        }
        return cells;
    }

    std::vector<uint> encode(const std::vector<uint>& before, uint pass) {
        const Cells cells = cellsFrom(before);
        return cells.encode(states_.size(), [&](uint cell) { return cells.facesOfCell(cell, pass); });
    }

    GeneratorInput input_;
    std::vector<typename Cells::CellState> states_;
    std::vector<CellReport> lastReports_;
    std::vector<CellReport> reports_;
    std::vector<uint> fedBack_;  ///< the cells that give surfaces their brightness
    bool hasFedBack_ = false;
};

}  // namespace lt
