#pragma once

#include "bake/cell_lines.h"
#include "base/assert.h"

namespace lt {

/// What the generators that run on the CPU share: the cells' totals. `Cells` is AmbientCells or ColorCells.
template <class Cells>
class HostGenerator : public Generator {
public:
    explicit HostGenerator(const GeneratorInput& input)
        : input_{input}, states_(input.plan.sites.size()), fedBack_(Cells::wordCount(states_.size())) {}

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        LT_ASSERT(pass.lines.size() % kLinesAPoint == 0);
        reports_.resize(pass.cells.size());
        const Cells update = cellsFrom(fedBack_);
        const size_t chunk = RayPacket::kSize * coreCount() * std::max(size_t{16384} / pass.lines.size(), size_t{4});
        for (size_t first = 0; first < reports_.size(); first += chunk) {
            tick(float(first) / float(reports_.size()));
            const size_t last = std::min(first + chunk, reports_.size());
            parallelFor((last - first + RayPacket::kSize - 1) / RayPacket::kSize, [&](size_t packet) {
                const size_t start = first + packet * RayPacket::kSize;
                const auto cells = pass.cells.subspan(start, std::min(RayPacket::kSize, last - start));
                const PacketSums sums = traceCells(cells, pass, update);
                for (size_t i = 0; i < cells.size(); ++i)
                    reports_[start + i] = update.accumulatePass(cells[i], sums[i], pass.keep, pass.number);
            });
        }
        return reports_;
    }

    void takeOver(const KeptCells& kept) override {
        LT_ASSERT(Cells::kChannels == 1);
        if constexpr (Cells::kChannels == 1) states_ = kept.states(*input_.plan.layout);
        fedBack_ = kept.cellWords;
        hasFedBack_ = true;
    }

    void feedBack(uint pass) override {
        fedBack_ = encode(fedBack_, pass);
        hasFedBack_ = true;
    }

    std::vector<uint> cellWords() override { return encode(encode(fedBack_, kAllPasses), kAllPasses); }

protected:
    using CellSums = typename Cells::CellSums;
    using PacketSums = std::array<CellSums, RayPacket::kSize>;

    /// One pass through a few cells that follow each other. `cells` has the light so far.
    virtual PacketSums traceCells(std::span<const uint> indices, const Pass& pass, const Cells& cells) = 0;

    const GeneratorInput& input() const { return input_; }
    bool hasFedBack() const { return hasFedBack_; }

private:
    Cells cellsFrom(const std::vector<uint>& words) {
        Cells cells{{*input_.plan.layout, words}, input_.plan.sites.data(), states_.data()};
        if constexpr (Cells::kChannels == 3) {
            cells.sourceWords = input_.sources ? input_.sources->data() : nullptr;
        }
        return cells;
    }

    std::vector<uint> encode(const std::vector<uint>& before, uint pass) {
        return cellsFrom(before).encode(states_.size(), pass);
    }

    GeneratorInput input_;
    std::vector<typename Cells::CellState> states_;
    std::vector<CellReport> reports_;
    std::vector<uint> fedBack_;  ///< the cells that give surfaces their brightness
    bool hasFedBack_ = false;
};

}  // namespace lt
