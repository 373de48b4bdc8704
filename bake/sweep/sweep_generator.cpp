#include <bit>

#include <fmt/core.h>
#include <mutex>
#include "bake/generator.h"
#include "bake/sweep/list_builder.h"
#include "base/error.h"
#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "base/gl/readback.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// Few cells cannot fill a GPU, so each then gets several threads, its lanes, which share out the lines.
constexpr size_t kThreadsToFillGpu = 1 << 18;
constexpr size_t kMaxLanes = 32;

/// llvmpipe ends a shader's loops after 65,535 rounds in all; this many lists leave each 8,000 nodes.
constexpr size_t kTilesASoftwareThread = 8;

/// Cells times tiles. It keeps a dispatch far under the 2 s after which a driver resets the GPU.
constexpr size_t kWalksADispatch = 1 << 25;

Box boundsOver(size_t count, const auto& boxOf) {
    Box all;
    std::mutex mutex;
    parallelRanges(count, [&](size_t begin, size_t end) {
        Box some;
        for (size_t i = begin; i < end; ++i) some.add(boxOf(i));
        const std::scoped_lock lock{mutex};
        all.add(some);
    });
    return all;
}

Box reachOf(const Level& level, const CellPlan& plan) {
    Box box = boundsOver(plan.sites.size(), [&](size_t i) {
        return Box{plan.sites[i].centre, plan.sites[i].centre}.grown(plan.sites[i].size);
    });
    box.add(level.bounds);
    return box.grown(1);
}

/// Cells that are swept together, with pixels the size of the smallest.
struct Group {
    uint firstSlot;
    uint slotCount = 0;
    float pixelSize = kInfinity;
    Box bounds;
};

class SweepGenerator : public Generator {
public:
    SweepGenerator(const GeneratorInput& input, SweepMemory& memory)
        : plan_{input.plan},
          belowHorizon_{input.settings.belowHorizon},
          software_{!gl::takesGpuPaths()},
          inColor_{input.sources != nullptr},
          lit_{inColor_},
          sumBytes_{inColor_ ? sizeof(ColorCells::CellSums) : sizeof(AmbientCells::CellSums)},
          wordCount_{(inColor_ ? ColorCells::wordCount : AmbientCells::wordCount)(plan_.sites.size())},
          pixels_{finePixelsOf(plan_)},
          lists_{input.level, reachOf(input.level, plan_), pixels_, input.settings, memory, input.sources},
          layout_{*plan_.layout},
          sites_{"the cells' sites", plan_.sites},
          states_{"the cells' sums",
                  plan_.sites.size() * (inColor_ ? sizeof(ColorCells::CellState) : sizeof(AmbientCells::CellState))},
          active_{"the active cells", plan_.sites.size() * sizeof(uint)},
          reports_{"a pass's reports", plan_.sites.size() * sizeof(CellReport)},
          faults_{"the sweep's faults", sizeof(uint)},
          sums_{memory.sums} {
        const size_t bytes = std::max(plan_.sites.size(), software_ ? 0 : 2 * kThreadsToFillGpu) * sumBytes_;
        if (sums_.bytes() < bytes) sums_ = {"a pass's sums", bytes};
        const FloatImage sky = input.sky ? input.sky->texels() : FloatImage{1, 1};
        sky_ = {"the sky's radiance", GL_RGBA32F, {sky.width, sky.height}};
        sky_.write(GL_FLOAT, sky.channels.data());
        for (gl::Buffer& words : words_) words = {"the cells", wordCount_ * sizeof(uint)};
    }

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        const size_t slots = pass.cells.size();
        const size_t lanes = software_ ? 1 : std::min(std::bit_ceil(kThreadsToFillGpu / slots + 1), kMaxLanes);
        if (!std::ranges::equal(pass.cells, activeCells_)) {
            activeCells_.assign(pass.cells.begin(), pass.cells.end());
            active_.write(activeCells_);
            groups_ = groupsOf(activeCells_);
        }
        sums_.fill(0, lanes * slots * sumBytes_ / sizeof(uint));
        for (const Group& group : groups_) {
            const auto use = [&](const std::vector<ListTile>& batch) {
                gather(group, batch.size(), slots, lanes);
                tick((float(group.firstSlot) +
                      float(group.slotCount) * float(batch[0].line) / float(pass.lines.size())) /
                     float(slots));
            };
            lists_.build(lists_.tilesFor(pass.lines, group.bounds, group.pixelSize), layout_, words_[0], lit_, use);
        }
        accumulate(pass, lanes);
        if (faults_.read<uint>(1)[0] != 0)
            throw MachineError{
                "a line meets more surfaces than this OpenGL driver will walk; set bake.generator=trace"};
        gl::checkErrors("sweeping");
        return readback_.read<CellReport>(reports_, slots);
    }

    void takeOver(const KeptCells& kept) override {
        states_.write(kept.states(*plan_.layout));
        words_[0].write(kept.cellWords);
        lit_ = true;
    }

    size_t listBytes() const override { return lists_.bytes(); }

    void feedBack(uint pass) override {
        encode(words_[0], words_[1], pass);
        std::swap(words_[0], words_[1]);
        lit_ = true;
    }

    std::vector<uint> cellWords() override {
        encode(words_[0], words_[1], kAllPasses);
        encode(words_[1], words_[2], kAllPasses);
        return words_[2].read<uint>(wordCount_);
    }

private:
    /// The exterior's, which most facets face; but no facet may span too many of the finest pixels. The coarse cells
    /// get pixels of their own if they cover far more ground than the others.
    static FinePixels finePixelsOf(const CellPlan& plan) {
        const std::vector<LsaoGrid>& grids = plan.layout->grids;
        const float size = std::min(grids[0].cellSize, 8 * std::ranges::min(grids, {}, &LsaoGrid::cellSize).cellSize);
        const auto boundsOfCells = [&](bool areCoarse) {
            return boundsOver(plan.sites.size(), [&](size_t i) {
                const CellSite& site = plan.sites[i];
                return isCoarse(site) == areCoarse ? Box{site.centre, site.centre} : Box{};
            });
        };
        const Box fine = boundsOfCells(false);
        if (!fine.empty() && length(boundsOfCells(true).size()) < 3 * length(fine.size()) + 100) return {size};
        return {size, fine, grids.back().cellSize};
    }
    static bool isCoarse(const CellSite& site) { return site.grid != site.area; }

    /// Sizes within a factor of two share their lists. As a rule the coarse cells go with the exterior's fine ones.
    std::vector<Group> groupsOf(std::span<const uint> cells) const {
        const auto isApart = [&](uint cell) { return pixels_.coarseSize > 0 && isCoarse(plan_.sites[cell]); };
        const auto sizeOf = [&](uint cell) {
            return isApart(cell) ? pixels_.coarseSize : plan_.layout->grids[plan_.sites[cell].area].cellSize;
        };
        std::vector<Group> groups;
        for (auto first = cells.begin(); first != cells.end();) {
            auto last = first;  // it steps over a grid's cells at a time
            while (last != cells.end() && isApart(*last) == isApart(*first) && sizeOf(*last) < 2 * sizeOf(*first))
                last = std::partition_point(last, cells.end(), [&, grid = plan_.sites[*last].grid](uint cell) {
                    return plan_.sites[cell].grid == grid;
                });
            const auto site = [&](size_t i) -> const CellSite& { return plan_.sites[first[ptrdiff_t(i)]]; };
            Group group{uint(first - cells.begin()), uint(last - first), sizeOf(*first)};
            group.bounds = boundsOver(
                group.slotCount, [&](size_t i) { return Box{site(i).centre, site(i).centre}.grown(site(i).size / 2); });
            groups.push_back(group);
            first = last;
        }
        return groups;
    }

    void gather(const Group& group, size_t tiles, size_t slots, size_t lanes) {
        const gl::PassScope scope{"sweep/gather"};
        lists_.bind();
        layout_.grids.bindStorage(0);
        bricks_.bind(kBrickUnit, layout_.bricks, GL_RGBA32UI);
        sky_.bind(kSkyRadianceUnit);
        active_.bindStorage(kActiveSlot);
        sums_.bindStorage(kSumSlot);
        faults_.bindStorage(kFaultSlot);
        sites_.bindStorage(kSiteSlot);
        gather_.set("firstSlot", group.firstSlot);
        gather_.set("slotCount", group.slotCount);
        gather_.set("maxNodes", lists_.maxNodes());
        gather_.set("slotsALane", uint(slots));
        if (!inColor_) gather_.set("belowHorizon", belowHorizon_);
        const size_t step = software_ ? kTilesASoftwareThread : std::max<size_t>(kWalksADispatch / group.slotCount, 1);
        for (size_t first = 0; first < tiles; first += step) {
            if (first > 0 && !software_) glFlush();
            gather_.set("firstTile", uint(first));
            gather_.set("lastTile", uint(std::min(first + step, tiles)));
            gather_.dispatchThreads(group.slotCount, lanes);
        }
    }

    void accumulate(const Pass& pass, size_t lanes) {
        const gl::PassScope scope{"sweep/accumulate"};
        states_.bindStorage(kStateSlot);
        reports_.bindStorage(kOutputSlot);
        accumulate_.set("slotCount", uint(pass.cells.size()));
        accumulate_.set("laneCount", uint(lanes));
        accumulate_.set("keep", pass.keep);
        accumulate_.set("pass", pass.number);
        accumulate_.dispatchThreads(pass.cells.size());
    }

    void encode(const gl::Buffer& before, const gl::Buffer& after, uint pass) {
        const gl::PassScope scope{"sweep/encode"};
        layout_.bind(before);
        states_.bindStorage(kStateSlot);
        sites_.bindStorage(kSiteSlot);
        after.bindStorage(kOutputSlot);
        encode_.set("cellCount", uint(plan_.sites.size()));
        encode_.set("pass", pass);
        encode_.dispatchThreads((plan_.sites.size() + 1) / 2);
    }

    const CellPlan& plan_;
    float belowHorizon_;
    bool software_;
    bool inColor_;
    bool lit_;
    size_t sumBytes_;  ///< of one cell
    size_t wordCount_;
    std::vector<uint> activeCells_;
    std::vector<Group> groups_;
    FinePixels pixels_;
    ListBuilder lists_;
    gl::Program gather_{"bake/sweep/gather.comp", sweepDefines(inColor_)};
    gl::Program accumulate_{"bake/sweep/accumulate.comp", sweepDefines(inColor_)};
    gl::Program encode_{"bake/sweep/encode.comp", sweepDefines(inColor_)};
    GpuLayout layout_;
    gl::Buffer sites_, states_, active_, reports_, faults_;
    gl::BufferTexture bricks_{"the bricks"};
    gl::Texture sky_;
    gl::Buffer& sums_;
    gl::Readback readback_{"a pass's reports on the host", plan_.sites.size() * sizeof(CellReport)};
    std::array<gl::Buffer, 3> words_;  ///< the first gives surfaces their brightness
};

}  // namespace

void compileSweep() {
    for (const char* shader : {"raster", "shade", "gather", "accumulate", "encode"})
        gl::Program{fmt::format("bake/sweep/{}.comp", shader).c_str()};
}

std::unique_ptr<Generator> makeSweepGenerator(const GeneratorInput& input, SweepMemory& memory) {
    if (input.sources)
        gl::requireLimit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, kFacetColorSlot + 1,
                         "storage buffers in a compute shader");
    return std::make_unique<SweepGenerator>(input, memory);
}

}  // namespace lt
