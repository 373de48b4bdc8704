#pragma once

#include "bake/gpu/gpu_level.h"
#include "base/gl/program.h"

namespace lt {

/// What the generators that run on the GPU share: the cells' totals. Only one at a time may use a BakeMemory.
class GpuGenerator : public Generator {
public:
    GpuGenerator(const GeneratorInput& input, BakeMemory& memory, bool inColor);

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override;
    void takeOver(const KeptCells& kept) override;
    void feedBack(uint pass) override;
    std::vector<uint> cellWords(Filter filter) override;

protected:
    /// A slot is a cell's place in a pass. Few cells cannot fill a GPU, so each then gets several threads, its lanes,
    /// which share out the lines.
    struct Slots {
        const gl::Buffer& cells;
        const gl::Buffer& sums;  ///< by lane and slot
        size_t lanes;
        bool areNew;  ///< the cells are not the last pass's
    };

    /// Adds the pass's lines to the slots' sums.
    virtual void addLines(const Pass& pass, const Slots& slots, const std::function<void(float)>& tick) = 0;

    const GeneratorInput& input() const { return input_; }
    const std::string& defines() const { return defines_; }
    GpuLevel& gpuLevel() const { return level_; }
    const gl::Buffer& sites() const { return input_.terms ? termSites_ : level_.sites; }
    /// The cells that give surfaces their brightness.
    const gl::Buffer& fedBack() const { return words_[0]; }
    bool hasFedBack() const { return hasFedBack_; }

private:
    void accumulate(const Pass& pass, size_t lanes);
    void encode(const gl::Program& program, const gl::Buffer& before, const gl::Buffer& after);

    GeneratorInput input_;
    BakeMemory& memory_;
    std::string defines_;
    size_t sumBytes_;  ///< of one cell
    size_t wordCount_;
    bool hasFedBack_ = false;
    std::vector<uint> activeCells_;
    GpuLevel& level_;
    GpuTerms terms_;
    gl::Program accumulate_, encode_, filter_;
    gl::Buffer termSites_;
    std::array<gl::Buffer, 3>& words_;
};

/// The defines that turn encode.comp into the noise's filter.
constexpr const char* kFilterDefine = "#define FILTER\n";

}  // namespace lt
