#include <ranges>

#include "lsao/file/cell_coding.h"
#include "lsao/file/tables.h"

namespace lt::file {
namespace {

size_t cellsIn(std::span<const uint64_t> masks) {
    size_t count = 0;
    for (const uint64_t mask : masks) count += std::popcount(mask);
    return count;
}

void writeCells(Writer& out, std::span<const uint64_t> masks, std::span<const std::byte> cells, size_t cellBytes) {
    for (const std::string& plane : encodeCells(masks, cells.first(cellsIn(masks) * cellBytes), cellBytes))
        out.array(plane);
}

/// Adds them to the end of `items`.
template <class Item>
void readCells(Reader& in, std::span<const uint64_t> masks, size_t cellBytes, std::vector<Item>& items) {
    const size_t count = cellsIn(masks);
    std::vector<std::string_view> planes(planeCountFor(cellBytes));
    for (std::string_view& plane : planes) {
        const uint size = in.count(1);
        require(size >= count, "some cells are cut short");
        plane = in.bytes.substr(0, size);
        in.bytes.remove_prefix(size);
    }
    const size_t before = items.size();
    items.resize(before + (count * cellBytes + sizeof(Item) - 1) / sizeof(Item));
    const auto cells = std::as_writable_bytes(std::span{items}.subspan(before)).first(count * cellBytes);
    require(decodeCells(masks, planes, cells, cellBytes), "some cells are cut short");
}

/// Of the bricks whose index passes the test.
std::vector<uint64_t> masksOf(const CellLayout& layout, const auto& isStored) {
    std::vector<uint64_t> masks;
    for (size_t b = 0; b < layout.bricks.size(); ++b)
        if (maskOf(layout.bricks[b]) != 0 && isStored(b)) masks.push_back(maskOf(layout.bricks[b]));
    return masks;
}

std::vector<uint64_t> masksOfAmbient(const CellLayout& layout) {
    return masksOf(layout, [](size_t) { return true; });
}

/// `words` are the layer's, up to its colours.
std::vector<uint64_t> masksOfLayer(const CellLayout& layout, std::span<const uint> words) {
    return masksOf(layout, [&](size_t b) { return b + 1 < words.size() && words[b + 1] != kLsaoNoCell; });
}

std::vector<uint64_t> masksOfTerms(const CellLayout& layout, const DoorTerms& terms) {
    std::vector<uint64_t> masks;
    for (const DoorTerms::Brick& brick : terms.bricks) {
        require(brick.index < layout.bricks.size() && brick.termCount <= terms.terms.size() - masks.size(),
                "the doors' terms do not fit the cells");
        masks.insert(masks.end(), brick.termCount, maskOf(layout.bricks[brick.index]));
    }
    return masks;
}

/// Planes repeat, and so do links, but seldom both at once.
void writeSplits(Writer& out, std::span<const LsaoBrick> splits) {
    out.value(uint(splits.size()));
    for (const LsaoBrick& entry : splits) out.value(uvec2{entry.low, entry.high});
    for (const LsaoBrick& entry : splits) out.value(uvec2{entry.firstCell, entry.split});
}

Table<LsaoBrick> readSplits(Reader& in) {
    Table<LsaoBrick> splits(in.count(sizeof(LsaoBrick)));
    for (LsaoBrick& entry : splits) entry = {in.value<uint>(), in.value<uint>(), 0, 0};
    for (LsaoBrick& entry : splits) entry = {entry.low, entry.high, in.value<uint>(), in.value<uint>()};
    return splits;
}

/// Each brick's entries run up to the next one's, and a node links only to later ones among them.
void checkSplits(const CellLayout& layout) {
    constexpr const char* kBroken = "the cells' parts are broken";
    size_t end = layout.splits.size();
    for (const LsaoBrick& brick : std::views::reverse(layout.bricks)) {
        if (brick.split == 0) continue;
        const size_t first = brick.split - layout.bricks.size();
        require(brick.split >= layout.bricks.size() && first < end, kBroken);
        const LsaoBrick& head = layout.splits[first];
        require(head.split < kLsaoMaxParts && uint64_t{head.firstCell} + head.split <= layout.bricks.size() &&
                    first + cellCountOf(head) < end,
                kBroken);
        for (size_t node = first + 1; node < end; ++node)
            for (const uint link : {layout.splits[node].firstCell, layout.splits[node].split})
                require(
                    link >= kLsaoLeafBit ? link - kLsaoLeafBit < 1u << 24 : first + link > node && first + link < end,
                    kBroken);
        end = first;
    }
}

/// After this, sampling cannot read outside the tables.
void checkLayout(const CellLayout& layout, size_t areaCount, size_t wordCount) {
    require(layout.grids.size() >= areaCount, "an area has no grid");
    require(wordCount == cellWordCount(layout.cellCount), "the cells are cut short");
    for (const LsaoGrid& grid : layout.grids) {
        const ivec4 b = grid.bricks;
        require(all(greaterThanEqual(b, ivec4{0})) && double(b.x) * b.y * b.z + b.w <= double(layout.bricks.size()),
                "a grid's bricks are missing");
        require(grid.coarser < int(layout.grids.size()), "a coarse grid is missing");
        require(grid.cellSize > 0.001f && inRange(std::array{grid.axisX, grid.axisY, grid.axisZ}) &&
                    inRange(vec2{grid.cellSize, grid.belowHorizon}),
                "a grid is out of range");
    }
    for (const LsaoBrick& brick : layout.bricks)
        require(uint64_t{brick.firstCell} + cellCountOf(brick) <= layout.cellCount, "a brick's cells are missing");
    checkSplits(layout);
}

}  // namespace

void writeAmbient(Writer& out, const Bake& bake) {
    out.array(bake.layout->grids);
    out.array(bake.layout->bricks);
    writeSplits(out, bake.layout->splits);
    out.value(bake.layout->cellCount);
    writeCells(out, masksOfAmbient(*bake.layout), std::as_bytes(std::span{bake.cellWords}), kAmbientCellBytes);
}

void readAmbient(Reader& in, Bake& bake) {
    CellLayout layout;
    layout.grids = in.array<std::vector<LsaoGrid>>();
    if (in.version >= 3) {
        layout.bricks = in.array<Table<LsaoBrick>>();
        layout.splits = in.version >= 5 ? readSplits(in) : in.array<Table<LsaoBrick>>();
    } else {
        for (const uvec3 brick : in.array<std::vector<uvec3>>())
            layout.bricks.push_back({brick.x, brick.y, brick.z, 0});
    }
    layout.cellCount = in.value<uint>();
    if (in.version >= 5) {
        readCells(in, masksOfAmbient(layout), kAmbientCellBytes, bake.cellWords);
        bake.cellWords.resize(cellWordCount(bake.cellWords.size() * sizeof(uint) / kAmbientCellBytes));
    } else {
        bake.cellWords = in.array<std::vector<uint>>();
    }
    checkLayout(layout, bake.areas->names().size(), bake.cellWords.size());
    for (const Portal& portal : bake.areas->portals()) layout.portals.push_back(blendingOf(portal));
    bake.layout = std::make_shared<CellLayout>(std::move(layout));
}

void writeColors(Writer& out, const CellLayout& layout, std::span<const uint> words) {
    const auto index = words.first(size_t{1} + words[0]);
    out.array(index);
    writeCells(out, masksOfLayer(layout, index), std::as_bytes(words.subspan(index.size())), kColorCellBytes);
}

std::vector<uint> readColors(Reader& in, const CellLayout& layout) {
    auto words = in.array<std::vector<uint>>();
    if (in.version >= 5) readCells(in, masksOfLayer(layout, words), kColorCellBytes, words);
    require(fitsLayout(words, layout), "a colour layer does not fit the cells");
    return words;
}

void writeTerms(Writer& out, const CellLayout& layout, const DoorTerms& terms, size_t cellBytes) {
    out.array(terms.bricks);
    out.array(terms.terms);
    writeCells(out, masksOfTerms(layout, terms), std::as_bytes(std::span{terms.values}), cellBytes);
}

DoorTerms readTerms(Reader& in, const Bake& bake, size_t cellBytes) {
    DoorTerms terms;
    terms.bricks = in.array<std::vector<DoorTerms::Brick>>();
    terms.terms = in.array<std::vector<DoorSet>>();
    if (in.version >= 5)
        readCells(in, masksOfTerms(*bake.layout, terms), cellBytes, terms.values);
    else
        terms.values = in.array<std::vector<uint8_t>>();
    require(terms.fits(*bake.layout, bake.areas->doors().size(), cellBytes), "the doors' terms do not fit the cells");
    return terms;
}

}  // namespace lt::file
