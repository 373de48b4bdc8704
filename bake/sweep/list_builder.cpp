#include "bake/sweep/list_builder.h"

#include "base/error.h"
#include "base/gl/pass_timer.h"
#include "base/parallel.h"

namespace lt {
namespace {

constexpr size_t kMaxTiles = 512;
constexpr uint kTilesAThread = 4;
constexpr float kMaxFacetPixels = 6;  ///< pixels

/// Lists that are read soon after they are written are still in the GPU's cache.
constexpr double kNodesABatch = 3e6;

/// Facets times tiles. It keeps a dispatch far under the 2 s after which a driver resets the GPU.
constexpr size_t kProjectionsADispatch = 1 << 27;

static_assert(kMaxTiles <= 1u << (32 - kPixelBits));

size_t pixelsOf(const Tile& tile) {
    return size_t(tile.rect.z) * tile.rect.w;
}

void splitFirst(std::deque<Tile>& queue) {
    Tile& second = queue.front();
    Tile first = second;
    const int axis = first.rect.z > first.rect.w ? 0 : 1;
    first.rect[axis + 2] /= 2;
    second.rect[axis] += first.rect[axis + 2];
    second.rect[axis + 2] -= first.rect[axis + 2];
    queue.push_front(first);
}

/// Far from the fine cells, a facet is seen only at a slant or by the coarse ones, so it may be larger.
void splitForPixels(const Triangle& triangle, const FinePixels& fine, const auto& visit) {
    constexpr float kMaxAngle = 0.25f;
    const Box bounds = triangle.bounds();
    const float away = length(max(max(bounds.min - fine.bounds.max, fine.bounds.min - bounds.max), 0.0f));
    const float maxEdge = kMaxFacetPixels * std::clamp(kMaxAngle * away / kMaxFacetPixels, fine.size,
                                                       std::max(fine.coarseSize, fine.size));
    if (!(triangle.edgeLength(triangle.longestEdge()) > maxEdge)) return visit(triangle);
    for (const Triangle& half : triangle.halves()) splitForPixels(half, fine, visit);
}

std::vector<Facet> smallFacets(const std::vector<Facet>& facets, const FinePixels& fine) {
    return parallelCollect<Facet>(facets.size(), 1024, [&](size_t i, std::vector<Facet>& small) {
        const Facet& facet = facets[i];
        splitForPixels(triangleOf(facet), fine, [&](const Triangle& t) {
            small.push_back({t[0], facet.front, t[1], facet.back, t[2], facet.bits});
        });
    });
}

/// In the order of smallFacets().
std::vector<uint> colorsOfSmallFacets(const Level& level, const FinePixels& fine) {
    return parallelCollect<uint>(level.facets.size(), 1024, [&](size_t i, std::vector<uint>& colors) {
        splitForPixels(triangleOf(level.facets[i]), fine,
                       [&](const Triangle&) { colors.push_back(level.facetColors[i]); });
    });
}

}  // namespace

ListBuilder::ListBuilder(const Level& level, const Box& reach, const FinePixels& pixels, const BakeSettings& settings,
                         SweepMemory& memory, const std::vector<uint>* sources)
    : settings_{settings},
      reach_{reach},
      shade_{"bake/sweep/shade.comp", sweepDefines(sources != nullptr)},
      cuts_{"the cuts", level.cuts},
      tiles_{"the tiles", kMaxTiles * sizeof(Tile)},
      heads_{memory.heads},
      nodes_{memory.nodes} {
    const size_t budget = size_t(settings.memoryBudget) << 20;
    maxHeads_ = std::min(budget / 8, gl::maxStorageBytes()) / sizeof(uint) - kFirstHead;
    maxNodes_ = std::min(budget - budget / 8, gl::maxStorageBytes()) / sizeof(ListNode);

    const std::vector<Facet> surfaces = smallFacets(level.facets, pixels);
    const std::vector<Facet> portals =
        settings.visAreas ? smallFacets(level.portalFaces, pixels) : std::vector<Facet>{};
    surfaceCount_ = uint(surfaces.size());
    portalFaceCount_ = uint(portals.size());
    facets_ = {"the level's triangles", (surfaces.size() + portals.size()) * sizeof(Facet)};
    facets_.write(surfaces);
    facets_.write(portals.data(), portals.size() * sizeof(Facet), surfaces.size() * sizeof(Facet));
    if (!sources) return;
    facetColors_ = {"the triangles' colours", colorsOfSmallFacets(level, pixels)};
    sources_ = {"a colour layer's sources", *sources};
}

std::deque<Tile> ListBuilder::tilesFor(const std::vector<Line>& lines, const Box& box, float pixelSize) const {
    const float radius = length(reach_.size()) / 2;
    const float depthScale = float(kMaxDepth) / (2 * radius);
    std::deque<Tile> tiles;
    for (const Line& line : lines) {
        const mat3 frame = frameAround(line.direction);
        Tile tile{.toX = {frame[0] / pixelSize, line.shift.x},
                  .toY = {frame[1] / pixelSize, line.shift.y},
                  .toDepth = vec4{line.direction, radius - dot(line.direction, reach_.centre())} * depthScale,
                  .jitter = {line.jitter, pixelSize},
                  .line = uint(tiles.size()),
                  .random = line.random,
                  .tieBreak = std::max(5e-5f, 4 / depthScale)};
        Box pixels;
        for (int i = 0; i < 8; ++i)
            pixels.add(vec3{dot(tile.toX, {box.corner(i), 1}), dot(tile.toY, {box.corner(i), 1}), 0});
        const ivec2 first{floor(pixels.min)};
        tile.rect = {first, ivec2{ceil(pixels.max)} - first + 1};
        tiles.push_back(tile);
    }
    return tiles;
}

std::vector<Tile> ListBuilder::takeBatch(std::deque<Tile>& queue) {
    const double fitting = std::min(0.8 * double(maxNodes_) / nodesAPixel_, double(maxHeads_));
    while (double(pixelsOf(queue.front())) > std::clamp(fitting, 1.0, double(1u << kPixelBits))) splitFirst(queue);

    const double wanted = std::min(fitting, kNodesABatch / nodesAPixel_);
    const size_t maxTiles = std::min(kMaxTiles, kProjectionsADispatch / (size_t{surfaceCount_} + 1));
    std::vector<Tile> batch;
    size_t pixels = 0;
    do {
        batch.push_back(queue.front());
        queue.pop_front();
        batch.back().firstHead = uint(kFirstHead + pixels);
        pixels += pixelsOf(batch.back());
    } while (!queue.empty() && batch.size() < maxTiles && pixelsOf(queue.front()) <= 1u << kPixelBits &&
             double(pixels + pixelsOf(queue.front())) <= wanted);
    return batch;
}

uint ListBuilder::rasterise(const std::vector<Tile>& batch) {
    const size_t words = batch.back().firstHead + pixelsOf(batch.back());
    if (heads_.bytes() < words * sizeof(uint))
        heads_ = {"the list heads", std::min(2 * words, kFirstHead + maxHeads_) * sizeof(uint)};
    const size_t expected = std::min(size_t(1.25 * nodesAPixel_ * double(words)) + 1024, maxNodes_);
    if (nodes_.bytes() < expected * sizeof(ListNode)) {
        nodes_ = {};  // or both would be held at once
        nodes_ = {"the lists", std::min(expected + expected / 2, maxNodes_) * sizeof(ListNode)};
    }
    {
        const gl::PassScope scope{"sweep/raster"};
        tiles_.write(batch);
        heads_.fill(0, words);
        bind();
        facets_.bindStorage(kFacetSlot);
        raster_.set("tileCount", uint(batch.size()));
        raster_.set("tilesAThread", kTilesAThread);
        raster_.set("maxNodes", uint(nodes_.bytes() / sizeof(ListNode)));
        // Portals go in last, so that they lie together at the head of each list.
        for (const auto& [first, count] : {std::pair{0u, surfaceCount_}, std::pair{surfaceCount_, portalFaceCount_}}) {
            raster_.set("firstFacet", first);
            raster_.set("facetCount", count);
            raster_.dispatchThreads(count, (batch.size() + kTilesAThread - 1) / kTilesAThread);
        }
    }
    const uint nodes = heads_.read<uint>(1)[kNodeCount];
    nodesAPixel_ = std::max({double(nodes) / double(words - kFirstHead), 0.9 * nodesAPixel_, 0.25});
    return nodes;
}

std::vector<Tile> ListBuilder::build(std::deque<Tile>& queue, const GpuLayout& layout, const gl::Buffer& cellWords,
                                     bool lit) {
    for (;;) {
        std::vector<Tile> batch = takeBatch(queue);
        const uint nodes = rasterise(batch);
        if (nodes < nodes_.bytes() / sizeof(ListNode)) {
            const gl::PassScope scope{"sweep/shade"};
            layout.bind(cellWords);
            cuts_.bindStorage(kCutSlot);
            if (sources_.id() != 0) {
                sources_.bindStorage(kSourceSlot);
                facetColors_.bindStorage(kFacetColorSlot);
            }
            shade_.set("nodeCount", nodes);
            shade_.set("maxAlbedo", lit ? settings_.maxAlbedo : 0.0f);
            shade_.set("visAreas", settings_.visAreas);
            shade_.dispatchThreads(nodes);
            return batch;
        }
        if (nodes >= maxNodes_ && batch.size() == 1 && pixelsOf(batch[0]) == 1)
            throw MachineError{"one line meets more surfaces than the sweep's lists can hold; raise bake.memoryBudget"};
        queue.insert(queue.begin(), batch.begin(), batch.end());  // it overflowed: again, now that we know its density
    }
}

void ListBuilder::bind() const {
    tiles_.bindStorage(kTileSlot);
    heads_.bindStorage(kHeadSlot);
    nodes_.bindStorage(kNodeSlot);
}

std::vector<ListNode> ListBuilder::readList(const Tile& tile, ivec2 pixel) const {
    const ivec2 within = pixel - ivec2{tile.rect};
    const std::vector<uint> heads = heads_.read<uint>(tile.firstHead + pixelsOf(tile));
    const std::vector<ListNode> nodes = nodes_.read<ListNode>(heads[kNodeCount] + 1);
    std::vector<ListNode> list;
    for (uint link = heads[tile.firstHead + within.y * tile.rect.z + within.x]; link != 0; link = nodes[link].next)
        list.push_back(nodes[link]);
    return list;
}

}  // namespace lt
