#include "bake/gpu/gpu_generator.h"
#include "bake/sweep/list_builder.h"
#include "bake/sweep/own_directions.h"
#include "base/error.h"
#include "base/gl/pass_timer.h"

namespace lt {
namespace {

/// llvmpipe ends a shader's loops after 65,535 rounds in all; this many lists leave each 8,000 nodes.
constexpr size_t kTilesASoftwareThread = 8;

/// Cells times tiles. It keeps a dispatch far under the 2 s after which a driver resets the GPU.
constexpr size_t kWalksADispatch = 1 << 25;

/// With more cells than this for each pixel, it costs more to find the lists that are wanted than it saves.
constexpr double kCellsToFillAPixel = 2;

/// Cells that are swept together, with pixels the size of the smallest.
struct Group {
    uint firstSlot;
    uint slotCount = 0;
    float pixelSize = kInfinity;
    Box bounds;
    std::optional<OwnDirections> directions;  ///< once they have been asked for
};

class SweepGenerator : public GpuGenerator {
public:
    SweepGenerator(const GeneratorInput& input, BakeMemory& memory)
        : GpuGenerator{input, memory, input.sources != nullptr},
          lists_{gpuLevel().facets,        gpuLevel().reach,      input.settings, memory,
                 input.sources != nullptr, input.terms != nullptr},
          faults_{"the sweep's faults", sizeof(uint)} {
        const FloatImage sky = input.sky ? input.sky->texels() : FloatImage{1, 1};
        sky_ = {"the sky's radiance", GL_RGBA32F, {sky.width, sky.height}};
        sky_.write(GL_FLOAT, sky.channels.data());
        if (input.sources) sources_ = {"a colour layer's sources", *input.sources};
        if (input.terms) unsplit_ = {"the cells with no terms", input.terms->unsplit};
    }

    size_t listBytes() const override { return lists_.bytes(); }

private:
    void addLines(const Pass& pass, const Slots& slots, const std::function<void(float)>& tick) override {
        if (slots.areNew) groups_ = groupsOf(pass.cells);
        if (input().sources) sources_.bindStorage(kSourceSlot);
        if (input().terms) {
            unsplit_.bindStorage(kUnsplitSlot);
            fedBack().bindStorage(kTermWordSlot);
        }
        for (Group& group : groups_) {
            const auto use = [&](const std::vector<ListTile>& batch) {
                gather(group, batch.size(), pass.cells.size(), slots);
                tick((float(group.firstSlot) +
                      float(group.slotCount) * float(batch[0].line) / float(pass.lines.size())) /
                     float(pass.cells.size()));
            };
            std::deque<ListTile> tiles = lists_.tilesFor(linesFor(group, pass), group.bounds, group.pixelSize);
            ListBuilder::BatchJob want;
            if (group.slotCount < kCellsToFillAPixel * double(tiles[0].rect.z) * tiles[0].rect.w)
                want = [&](const std::vector<ListTile>& batch) { wantLists(group, batch.size(), slots); };
            lists_.build(std::move(tiles), gpuLevel().layout, fedBack(), input().sources || hasFedBack(), use, want);
        }
        if (faults_.read<uint>(1)[0] != 0)
            throw MachineError{
                "a line meets more surfaces than this OpenGL driver will walk; set bake.generator=trace"};
        gl::checkErrors("sweeping");
    }

    /// Only the sky's light comes through the portals. A rough pass has all the rooms, and is not worth it.
    std::vector<Line> linesFor(Group& group, const Pass& pass) {
        if (pass.isRough || !input().settings.visAreas || (input().sources && !input().sky)) return pass.lines;
        if (!aims_) aims_.emplace(*input().level.areas);
        if (!group.directions)
            group.directions.emplace(*aims_, input().plan,
                                     std::span{pass.cells}.subspan(group.firstSlot, group.slotCount));
        return group.directions->applyTo(pass.lines);
    }

    /// Sizes within a factor of two share their lists. As a rule the coarse cells go with the exterior's fine ones.
    std::vector<Group> groupsOf(std::span<const uint> cells) const {
        const CellPlan& plan = input().plan;
        const FinePixels& pixels = gpuLevel().pixels;
        const auto isApart = [&](uint cell) { return pixels.coarseSize > 0 && isCoarse(plan.sites[cell]); };
        const auto sizeOf = [&](uint cell) {
            return isApart(cell) ? pixels.coarseSize : plan.layout->grids[plan.sites[cell].area].cellSize;
        };
        std::vector<Group> groups;
        for (auto first = cells.begin(); first != cells.end();) {
            auto last = first;  // it steps over a grid's cells at a time
            while (last != cells.end() && isApart(*last) == isApart(*first) && sizeOf(*last) < 2 * sizeOf(*first))
                last = std::partition_point(last, cells.end(), [&, grid = plan.sites[*last].grid](uint cell) {
                    return plan.sites[cell].grid == grid;
                });
            const auto site = [&](size_t i) -> const CellSite& { return plan.sites[first[ptrdiff_t(i)]]; };
            Group group{uint(first - cells.begin()), uint(last - first), sizeOf(*first)};
            group.bounds = boundsOver(
                group.slotCount, [&](size_t i) { return Box{site(i).centre, site(i).centre}.grown(site(i).size / 2); });
            groups.push_back(group);
            first = last;
        }
        return groups;
    }

    void wantLists(const Group& group, size_t tiles, const Slots& slots) const {
        constexpr size_t kTilesToMarkAtOnce = 8;
        slots.cells.bindStorage(kActiveSlot);
        sites().bindStorage(kSiteSlot);
        want_.set("firstSlot", group.firstSlot);
        want_.set("slotCount", group.slotCount);
        want_.set("tileCount", uint(tiles));
        want_.dispatchThreads(group.slotCount, (tiles + kTilesToMarkAtOnce - 1) / kTilesToMarkAtOnce);
    }

    void gather(const Group& group, size_t tiles, size_t slotCount, const Slots& slots) {
        const gl::PassScope scope{"sweep/gather"};
        lists_.bind();
        gpuLevel().layout.grids.bindStorage(0);
        bricks_.bind(kBrickUnit, gpuLevel().layout.bricks, GL_RGBA32UI);
        sky_.bind(kSkyRadianceUnit);
        slots.cells.bindStorage(kActiveSlot);
        slots.sums.bindStorage(kSumSlot);
        faults_.bindStorage(kFaultSlot);
        sites().bindStorage(kSiteSlot);
        gather_.set("firstSlot", group.firstSlot);
        gather_.set("slotCount", group.slotCount);
        gather_.set("maxNodes", lists_.maxNodes());
        gather_.set("slotsALane", uint(slotCount));
        if (!input().sources) gather_.set("belowHorizon", input().settings.belowHorizon);
        const bool isSoftware = !gl::takesGpuPaths();
        const size_t step = isSoftware ? kTilesASoftwareThread : std::max<size_t>(kWalksADispatch / group.slotCount, 1);
        for (size_t first = 0; first < tiles; first += step) {
            if (first > 0 && !isSoftware) glFlush();
            gather_.set("firstTile", uint(first));
            gather_.set("lastTile", uint(std::min(first + step, tiles)));
            gather_.dispatchThreads(group.slotCount, slots.lanes);
        }
    }

    std::vector<Group> groups_;
    std::optional<Aims> aims_;
    ListBuilder lists_;
    gl::Program want_{"bake/sweep/want_lists.comp"};
    gl::Program gather_{"bake/sweep/gather.comp", defines() + paneDefines(input().level)};
    gl::Buffer faults_, sources_, unsplit_;
    gl::BufferTexture bricks_{"the bricks"};
    gl::Texture sky_;
};

}  // namespace

std::unique_ptr<Generator> makeSweepGenerator(const GeneratorInput& input, BakeMemory& memory) {
    return std::make_unique<SweepGenerator>(input, memory);
}

}  // namespace lt
