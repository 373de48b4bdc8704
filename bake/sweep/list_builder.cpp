#include "bake/sweep/list_builder.h"

#include <bit>
#include <numbers>

#include "bake/gpu/fill.h"
#include "bake/gpu/gpu_level.h"
#include "base/error.h"
#include "base/gl/pass_timer.h"

namespace lt {
namespace {

constexpr size_t kMaxTiles = 512;
constexpr size_t kMaxUnchecked = 16;  ///< batches
constexpr uint kTilesAThread = 4;
constexpr size_t kMaxCulledThreads = 1 << 21;

/// Lists that are read soon after they are written are still in the GPU's cache.
constexpr double kNodesABatch = 3e6;

/// Facets times tiles. It keeps a dispatch far under the 2 s after which a driver resets the GPU.
constexpr size_t kProjectionsADispatch = 1 << 27;

static_assert(kMaxTiles <= 1u << (32 - kPixelBits));

size_t pixelsOf(const ListTile& tile) {
    return size_t(tile.rect.z) * tile.rect.w;
}

size_t pixelsOf(const std::vector<ListTile>& batch) {
    return batch.back().firstHead + pixelsOf(batch.back());
}

void splitFirst(std::deque<ListTile>& queue) {
    ListTile& second = queue.front();
    ListTile first = second;
    const int axis = first.rect.z > first.rect.w ? 0 : 1;
    first.rect[axis + 2] /= 2;
    second.rect[axis] += first.rect[axis + 2];
    second.rect[axis + 2] -= first.rect[axis + 2];
    queue.push_front(first);
}

}  // namespace

ListBuilder::ListBuilder(const GpuFacets& facets, const Box& reach, const BakeSettings& settings, BakeMemory& memory,
                         bool inColor, bool hasTerms)
    : settings_{settings},
      reach_{reach},
      facets_{facets},
      inColor_{inColor},
      hasTerms_{hasTerms},
      shade_{"bake/sweep/shade.comp", kernelDefines(inColor, hasTerms)},
      tiles_{"the tiles", kMaxTiles * sizeof(ListTile)},
      counts_{"the counts of nodes", kMaxUnchecked * sizeof(uint)},
      heads_{memory.heads},
      nodes_{memory.nodes} {
    const size_t budget = size_t(settings.memoryBudget) << 20;
    maxHeads_ = std::min(budget / 8, gl::maxStorageBytes()) / sizeof(uint);
    maxNodes_ = std::min((budget - budget / 8) / (hasTerms ? 2 : 1), gl::maxStorageBytes()) / sizeof(ListNode);
    if (hasTerms && maxNodes() > maxNodes_) nodes_ = {};  // the reflectors are as large
}

std::deque<ListTile> ListBuilder::tilesFor(const std::vector<Line>& lines, const Box& box, float pixelSize) const {
    const float radius = length(box.size()) / 2 + 2 * pixelSize;
    const float depthScale = kEvenDepths / radius;
    const float furthest = distance(box.centre(), reach_.centre()) + length(reach_.size()) / 2;
    const float falloff = std::max(1.01f * std::log2(furthest / radius), 1 / std::numbers::ln2_v<float>);
    const float rounding = 4e-7f * maxOf(max(abs(box.min), abs(box.max)));
    std::deque<ListTile> tiles;
    for (const Line& line : lines) {
        const mat3 frame = frameAround(line.direction);
        ListTile tile{.toX = {frame[0] / pixelSize, line.shift.x},
                      .toY = {frame[1] / pixelSize, line.shift.y},
                      .toDepth = vec4{line.direction, 2 * radius - dot(line.direction, box.centre())} * depthScale,
                      .jitter = {line.jitter, pixelSize},
                      .falloff = falloff,
                      .weight = line.weight,
                      .line = uint(tiles.size()),
                      .random = line.random,
                      .tieBreak = std::max({5e-5f, 2 / depthScale, rounding})};
        Box pixels;
        for (int i = 0; i < 8; ++i)
            pixels.add(vec3{dot(tile.toX, {box.corner(i), 1}), dot(tile.toY, {box.corner(i), 1}), 0});
        const ivec2 first{floor(pixels.min)};
        tile.rect = {first, ivec2{ceil(pixels.max)} - first + 1};
        tiles.push_back(tile);
    }
    return tiles;
}

std::vector<ListTile> ListBuilder::takeBatch(std::deque<ListTile>& queue) {
    const double fitting = std::min(0.8 * double(maxNodes_) / nodesAPixel_, double(maxHeads_));
    while (double(pixelsOf(queue.front())) > std::clamp(fitting, 1.0, double(1u << kPixelBits))) splitFirst(queue);

    const double wanted = std::min(fitting, kNodesABatch / nodesAPixel_);
    const size_t maxTiles = std::min(kMaxTiles, kProjectionsADispatch / (size_t{facets_.surfaceCount} + 1));
    std::vector<ListTile> batch;
    size_t pixels = 0;
    do {
        batch.push_back(queue.front());
        queue.pop_front();
        batch.back().firstHead = uint(pixels);
        pixels += pixelsOf(batch.back());
    } while (!queue.empty() && batch.size() < maxTiles && pixelsOf(queue.front()) <= 1u << kPixelBits &&
             double(pixels + pixelsOf(queue.front())) <= wanted);
    return batch;
}

bool ListBuilder::isNarrow(const ListTile& tile) const {
    constexpr float kMaxFraction = 0.25f;
    return float(std::max(tile.rect.z, tile.rect.w)) * tile.jitter.w < kMaxFraction * length(reach_.size());
}

void ListBuilder::rasterise(const std::vector<ListTile>& batch, const BatchJob& want) {
    const size_t words = pixelsOf(batch);
    if (heads_.bytes() < words * sizeof(uint))
        heads_ = {"the list heads", std::min(2 * words, maxHeads_) * sizeof(uint)};
    const size_t expected = std::min(size_t(1.25 * nodesAPixel_ * double(words)) + 1024, maxNodes_);
    if (nodes_.bytes() < expected * sizeof(ListNode))
        withAtLeast(nodes_, "the lists", std::min(expected + expected / 2, maxNodes_) * sizeof(ListNode));
    if (hasTerms_) withAtLeast(reflectors_, "the lists' reflectors", nodes_.bytes()).bindStorage(kReflectorSlot);
    const gl::PassScope scope{"sweep/raster"};
    tiles_.write(batch);
    fillByShader(heads_, words * sizeof(uint), want ? kNoList : 0);
    nodes_.fill(0, 1);
    bind();
    if (want) want(batch);
    uint tilesAThread = kTilesAThread;
    raster_.set("runCount", 0u);
    if (isNarrow(batch[0])) {
        if (!culling_) culling_.emplace(facets_);
        culling_->cull(batch.size());
        raster_.set("runCount", culling_->runCount());
        // Most threads will have nothing to do, so no more are started than fill a GPU.
        const size_t spare = facets_.surfaceCount * batch.size() / kMaxCulledThreads;
        tilesAThread = uint(std::clamp<size_t>(std::bit_floor(spare), kTilesAThread, kTilesAMask));
    }
    raster_.set("areSomeUnwanted", bool(want));
    facets_.facets.bindStorage(kFacetSlot);
    raster_.set("tileCount", uint(batch.size()));
    raster_.set("tilesAThread", tilesAThread);
    raster_.set("maxNodes", maxNodes());
    counts_.bindStorage(kCountSlot);
    raster_.set("batchesBefore", uint(unchecked_.size()));
    raster_.set("maxNodesBefore", unchecked_.empty() ? 0 : unchecked_.back().maxNodes);
    // Portals go in last, so that they lie together at the head of each list.
    for (const auto& [first, count] :
         {std::pair{0u, facets_.surfaceCount}, {facets_.surfaceCount, facets_.portalFaceCount}}) {
        raster_.set("firstFacet", first);
        raster_.set("facetCount", count);
        raster_.dispatchThreads(count, (batch.size() + tilesAThread - 1) / tilesAThread);
    }
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(nodes_.id(), counts_.id(), 0, GLintptr(unchecked_.size() * sizeof(uint)), sizeof(uint));
    unchecked_.push_back({batch, maxNodes()});
}

std::optional<uint> ListBuilder::check(std::deque<ListTile>& queue) {
    const std::vector<uint> counts = counts_.read<uint>(unchecked_.size());
    const std::vector<Batch> batches = std::exchange(unchecked_, {});
    isDensityKnown_ = true;
    std::vector<ListTile> again;
    for (size_t i = 0; i < batches.size(); ++i) {
        const std::vector<ListTile>& tiles = batches[i].tiles;
        const size_t pixels = pixelsOf(tiles);
        if (again.empty()) {
            nodesAPixel_ = std::max({double(counts[i]) / double(pixels), 0.9 * nodesAPixel_, 0.25});
            if (counts[i] < batches[i].maxNodes) continue;
            if (counts[i] >= maxNodes_ && pixels == 1)
                throw MachineError{
                    "one line meets more surfaces than the sweep's lists can hold; raise bake.memoryBudget"};
        }
        again.insert(again.end(), tiles.begin(), tiles.end());
    }
    queue.insert(queue.begin(), again.begin(), again.end());
    return again.empty() ? std::optional{counts.back()} : std::nullopt;
}

void ListBuilder::shade(uint nodes, const GpuLayout& layout, const gl::Buffer& cellWords, bool lit) {
    const gl::PassScope scope{"sweep/shade"};
    layout.bind(cellWords);
    facets_.cuts.bindStorage(kCutSlot);
    if (inColor_) facets_.colors.bindStorage(kFacetColorSlot);
    shade_.set("maxNodes", maxNodes());
    shade_.set("maxAlbedo", lit ? settings_.maxAlbedo : 0.0f);
    shade_.set("visAreas", settings_.visAreas);
    shade_.dispatchThreads(nodes);
}

void ListBuilder::build(std::deque<ListTile> queue, const GpuLayout& layout, const gl::Buffer& cellWords, bool lit,
                        const BatchJob& use, const BatchJob& want) {
    unchecked_.clear();
    while (!queue.empty()) {
        const std::vector<ListTile> batch = takeBatch(queue);
        rasterise(batch, want);
        // Waiting costs a software renderer nothing.
        const bool waits = !isDensityKnown_ || !gl::takesGpuPaths();
        if (const std::optional<uint> nodes = waits ? check(queue) : uint(nodesAPixel_ * double(pixelsOf(batch))) + 1) {
            shade(*nodes, layout, cellWords, lit);
            use(batch);
        }
        if (unchecked_.size() == kMaxUnchecked || (queue.empty() && !unchecked_.empty())) check(queue);
    }
}

void ListBuilder::bind() const {
    tiles_.bindStorage(kTileSlot);
    heads_.bindStorage(kHeadSlot);
    nodes_.bindStorage(kNodeSlot);
}

std::vector<ListNode> ListBuilder::readList(const ListTile& tile, ivec2 pixel) const {
    const ivec2 within = pixel - ivec2{tile.rect};
    const std::vector<uint> heads = heads_.read<uint>(tile.firstHead + pixelsOf(tile));
    const std::vector<ListNode> nodes = nodes_.read<ListNode>(nodes_.read<ListNode>(1)[kCountNode].first + 1);
    std::vector<ListNode> list;
    for (uint link = heads[tile.firstHead + within.y * tile.rect.z + within.x]; link != 0; link = nodes[link].next)
        list.push_back(nodes[link]);
    return list;
}

}  // namespace lt
