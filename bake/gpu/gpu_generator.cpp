#include "bake/gpu/gpu_generator.h"

#include <bit>

#include "bake/gpu/fill.h"
#include "base/gl/pass_timer.h"

namespace lt {
namespace {

constexpr size_t kThreadsToFillGpu = 1 << 18;
constexpr size_t kMaxLanes = 32;

}  // namespace

GpuGenerator::GpuGenerator(const GeneratorInput& input, BakeMemory& memory, bool inColor)
    : input_{input},
      memory_{memory},
      defines_{kernelDefines(inColor, input.terms != nullptr)},
      sumBytes_{inColor ? sizeof(ColorCells::CellSums) : sizeof(AmbientCells::CellSums)},
      wordCount_{(inColor ? ColorCells::wordCount : AmbientCells::wordCount)(input.plan.sites.size())},
      level_{gpuLevelFor(input, memory)},
      terms_{input.terms},
      accumulate_{"bake/gpu/accumulate.comp", kernelDefines(inColor, false)},
      encode_{"bake/gpu/encode.comp", defines_},
      filter_{"bake/gpu/encode.comp", defines_ + kFilterDefine},
      words_{memory.words} {
    const size_t cells = input.plan.sites.size();
    const size_t stateBytes = cells * (inColor ? sizeof(ColorCells::CellState) : sizeof(AmbientCells::CellState));
    fillByShader(withAtLeast(memory.states, "the cells' sums", stateBytes), stateBytes);
    withAtLeast(memory.sums, "a pass's sums",
                std::max(cells, gl::takesGpuPaths() ? 2 * kThreadsToFillGpu : 0) * sumBytes_);
    memory.active.fit("the active cells", cells * sizeof(uint));
    memory.passReports.fit("a pass's reports", cells * sizeof(CellReport));
    memory.lastReports.fit("each cell's last report", cells * sizeof(CellReport));
    fillByShader(memory.lastReports, cells * sizeof(CellReport));
    if (!memory.reports || memory.reportCount < cells) {
        memory.reports = std::make_unique<gl::Readback>("a pass's reports on the host", memory.passReports.bytes());
        memory.reportCount = memory.passReports.bytes() / sizeof(CellReport);
    }
    if (input.terms) termSites_ = {"the term cells' sites", input.plan.sites};
    for (gl::Buffer& words : words_) {
        words.fit("the cells", wordCount_ * sizeof(uint));
        fillByShader(words, wordCount_ * sizeof(uint));
    }
}

std::span<const CellReport> GpuGenerator::run(const Pass& pass, const std::function<void(float)>& tick) {
    const size_t slots = pass.cells.size();
    const size_t lanes = gl::takesGpuPaths() ? std::min(std::bit_ceil(kThreadsToFillGpu / slots + 1), kMaxLanes) : 1;
    const bool areNew = !areSameBytes(std::as_bytes(pass.cells), std::as_bytes(std::span{activeCells_}));
    if (areNew) {
        activeCells_.assign(pass.cells.begin(), pass.cells.end());
        memory_.active.write(activeCells_);
    }
    const size_t bytes = lanes * slots * sumBytes_;
    fillByShader(withAtLeast(memory_.sums, "a pass's sums", bytes), bytes);
    terms_.bind();
    addLines(pass, {memory_.active, memory_.sums, lanes, areNew}, tick);
    accumulate(pass, lanes);
    return memory_.reports->read<CellReport>(memory_.passReports, slots);
}

void GpuGenerator::takeOver(const KeptCells& kept) {
    glFinish();  // NVIDIA's driver may let a large write overtake the fill before it
    words_[0].write(kept.cellWords);
    words_[1].write(kept.isKept);
    level_.layout.bind(words_[0]);
    memory_.states.bindStorage(kStateSlot);
    words_[1].bindStorage(kOutputSlot);
    const gl::Program program{"bake/gpu/take_over.comp", defines_};
    program.set("cellCount", uint(kept.isKept.size()));
    program.dispatchThreads(kept.isKept.size());
    hasFedBack_ = true;
}

void GpuGenerator::feedBack(uint pass) {
    encode_.set("pass", pass);
    encode(encode_, words_[0], words_[1]);
    std::swap(words_[0], words_[1]);
    hasFedBack_ = true;
}

std::vector<uint> GpuGenerator::cellWords(Filter filter) {
    encode_.set("pass", kAllPasses);
    encode(encode_, words_[0], words_[1]);
    encode(encode_, words_[1], words_[2]);
    if (filter != Filter::None) {
        filter_.set("isEarly", filter == Filter::Early);
        for (const float left : kVarianceLeft) {
            std::swap(words_[1], words_[2]);
            filter_.set("varianceLeft", left);
            encode(filter_, words_[1], words_[2]);
        }
    }
    return words_[2].read<uint>(wordCount_);
}

void GpuGenerator::accumulate(const Pass& pass, size_t lanes) {
    const gl::PassScope scope{"cells/accumulate"};
    memory_.active.bindStorage(kActiveSlot);
    memory_.sums.bindStorage(kSumSlot);
    memory_.states.bindStorage(kStateSlot);
    memory_.passReports.bindStorage(kOutputSlot);
    memory_.lastReports.bindStorage(kLastReportSlot);
    accumulate_.set("slotCount", uint(pass.cells.size()));
    accumulate_.set("laneCount", uint(lanes));
    accumulate_.set("keep", pass.keep);
    accumulate_.set("pass", pass.number);
    accumulate_.dispatchThreads(pass.cells.size());
}

void GpuGenerator::encode(const gl::Program& program, const gl::Buffer& before, const gl::Buffer& after) {
    const gl::PassScope scope{"cells/encode"};
    level_.layout.bind(before);
    terms_.bind();
    memory_.states.bindStorage(kStateSlot);
    memory_.lastReports.bindStorage(kLastReportSlot);
    sites().bindStorage(kSiteSlot);
    after.bindStorage(kOutputSlot);
    program.set("cellCount", uint(input_.plan.sites.size()));
    program.dispatchThreads((input_.plan.sites.size() + 1) / 2);
}

}  // namespace lt
