#include "lsao/bake_file.h"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <thread>

namespace lt {
namespace {

static_assert(std::endian::native == std::endian::little, "the file's numbers are copied as they lie in memory");

constexpr std::string_view kMagic = "LSAO";
constexpr uint64_t kMaxBodyBytes = uint64_t{4} << 30;
constexpr float kMaxCoordinate = 1e7f;

struct Header {
    char magic[4];
    uint version;
    uint64_t bodyBytes;
    uint64_t packedBytes;
    uint64_t checksum;  // of the packed body
};

struct PortalRecord {
    uint16_t back;
    uint16_t front;
    uint open;
    mat3 axes;
    vec3 centre;
    vec3 halfSize;
    vec2 throat;
};

static_assert(sizeof(Header) == 32 && sizeof(PortalRecord) == 76 && sizeof(Triangle) == 36);

void require(bool holds, const char* what) {
    if (!holds) throw BakeFileError{std::string{"the bake is damaged ("} + what + "); bake it again"};
}

struct Writer {
    std::string bytes;

    void value(const auto& item) { bytes.append(reinterpret_cast<const char*>(&item), sizeof item); }
    void array(const auto& items) {
        value(uint(items.size()));
        bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
    }
};

struct Reader {
    std::string_view bytes;

    template <class T>
    T value() {
        T item{};
        require(bytes.size() >= sizeof item, "a table is cut short");
        bytes.copy(reinterpret_cast<char*>(&item), sizeof item);
        bytes.remove_prefix(sizeof item);
        return item;
    }
    /// A count of things that take at least `bytesEach`.
    uint count(size_t bytesEach) {
        const uint items = value<uint>();
        require(items <= bytes.size() / bytesEach, "a table is cut short");
        return items;
    }
    template <class Container>
    Container array() {
        using Item = typename Container::value_type;
        Container items(count(sizeof(Item)), Item{});
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item)));
        return items;
    }
};

/// For a struct or vector that holds only floats.
bool inRange(const auto& item) {
    const auto floats = std::bit_cast<std::array<float, sizeof item / sizeof(float)>>(item);
    return std::ranges::all_of(floats, [](float value) { return std::abs(value) < kMaxCoordinate; });
}

std::vector<Triangle> readTriangles(Reader& in) {
    auto triangles = in.array<std::vector<Triangle>>();
    require(std::ranges::all_of(triangles, inRange<Triangle>), "a position is out of range");
    return triangles;
}

void writeAreas(Writer& out, const AreaMap& areas) {
    out.value(uint(areas.names().size()));
    for (const std::string& name : areas.names()) out.array(name);
    out.value(uint(areas.parts().size()));
    for (const AreaPart& part : areas.parts()) {
        out.value(uint(part.area));
        out.array(part.shape.triangles());
        out.value(uint{part.isHandle});
    }
    out.value(uint(areas.portals().size()));
    for (const Portal& portal : areas.portals()) {
        out.array(portal.name);
        out.value(PortalRecord{uint16_t(portal.back), uint16_t(portal.front), portal.open, portal.axes, portal.centre,
                               portal.halfSize, portal.throat});
        out.value(portal.firstOpening.value_or(-1.0f));
        out.value(uint{portal.isInferred});
        out.value(uint(portal.parts.size()));
        for (const Polyhedron& part : portal.parts) out.array(part.triangles());
    }
    out.array(areas.fences().triangles());
    out.array(areas.air().nodes);
    out.value(areas.air().root);
}

Polyhedron readPart(Reader& in) {
    Polyhedron part{readTriangles(in)};
    require(!part.triangles().empty(), "a shape is empty");
    return part;
}

PlaneTree readAir(Reader& in, size_t areaCount) {
    PlaneTree air;
    air.nodes = in.array<std::vector<PlaneTree::Node>>();
    air.root = in.value<int>();
    // A node links only to earlier ones, so every walk ends.
    const auto check = [&](int link, size_t before) {
        require(link >= 0 ? size_t(link) < before : size_t(-1 - link) < areaCount || -1 - link == kHiddenAir,
                "the tree of the air is broken");
    };
    for (size_t i = 0; i < air.nodes.size(); ++i)
        for (const int link : {air.nodes[i].above, air.nodes[i].below}) check(link, i);
    check(air.root, air.nodes.size());
    return air;
}

AreaMap readAreas(Reader& in, uint version) {
    std::vector<std::string> names(in.count(sizeof(uint)));
    require(!names.empty() && names.size() <= kMaxAreas, "the number of areas is wrong");
    for (std::string& name : names) name = in.array<std::string>();

    std::vector<AreaPart> parts;
    for (uint left = in.count(sizeof(uint)); left > 0; --left) {
        const uint area = in.value<uint>();
        require(area < names.size(), "a shape has no area");
        parts.push_back({AreaId(area), readPart(in), version >= 3 && in.value<uint>() != 0});
    }

    std::vector<Portal> portals(in.count(sizeof(PortalRecord)));
    require(portals.size() <= kMaxPortals, "the number of portals is wrong");
    for (Portal& portal : portals) {
        auto name = in.array<std::string>();
        const auto r = in.value<PortalRecord>();
        require(r.back < names.size() && r.front < names.size(), "a portal has no area");
        require(inRange(r.axes) && inRange(r.centre) && inRange(r.halfSize) && inRange(r.throat),
                "a portal is out of range");
        portal = {std::move(name), AreaId(r.back), AreaId(r.front), r.open != 0, {},
                  r.axes,          r.centre,       r.halfSize,      r.throat};
        if (const float opening = version >= 2 ? in.value<float>() : -1; opening >= 0)
            portal.firstOpening = std::min(opening, 1.0f);
        portal.isInferred = version >= 3 && in.value<uint>() != 0;
        for (uint left = in.count(sizeof(uint)); left > 0; --left) portal.parts.push_back(readPart(in));
        require(!portal.parts.empty(), "a portal has no shape");
    }
    TriangleSet fences{readTriangles(in)};
    PlaneTree air = version >= 3 ? readAir(in, names.size()) : PlaneTree{};
    return {std::move(names), std::move(parts), std::move(portals), std::move(fences), std::move(air)};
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

void writeTerms(Writer& out, const DoorTerms& terms) {
    out.array(terms.bricks);
    out.array(terms.terms);
    out.array(terms.values);
}

DoorTerms readTerms(Reader& in, const Bake& bake, size_t cellBytes) {
    DoorTerms terms;
    terms.bricks = in.array<std::vector<DoorTerms::Brick>>();
    terms.terms = in.array<std::vector<DoorSet>>();
    terms.values = in.array<std::vector<uint8_t>>();
    require(terms.fits(*bake.layout, bake.areas->doors().size(), cellBytes), "the doors' terms do not fit the cells");
    return terms;
}

void writeLayer(Writer& out, const ColorLayer& layer) {
    out.value(layer.sourceHash);
    out.value(layer.toSun);
    out.array(layer.words);
    writeTerms(out, layer.doorTerms);
}

std::shared_ptr<ColorLayer> readLayer(Reader& in, const Bake& bake) {
    auto layer = std::make_shared<ColorLayer>();
    layer->sourceHash = in.value<uint64_t>();
    layer->toSun = in.value<vec3>();
    layer->words = in.array<std::vector<uint>>();
    require(inRange(layer->toSun) && fitsLayout(layer->words, *bake.layout), "a colour layer does not fit the cells");
    layer->doorTerms = readTerms(in, bake, kColorCellBytes);
    for (const DoorTerms::Brick& brick : layer->doorTerms.bricks)
        require(!colorsOfBrick(*bake.layout, *layer, brick.index).empty(), "a dark brick has terms");
    return layer;
}

void writeLayers(Writer& out, const Bake& bake) {
    const auto groups = groupsOf(bake.layers[kLsaoLampLayer]);
    out.value(uint(groups.size()));
    for (const auto& group : groups) {
        writeLayer(out, *group);
        out.array(group->group);
    }
    out.value(uint{bake.layers[kLsaoSunLayer] != nullptr});
    if (bake.layers[kLsaoSunLayer]) writeLayer(out, *bake.layers[kLsaoSunLayer]);
}

void readLayers(Reader& in, Bake& bake, uint version) {
    std::vector<std::shared_ptr<const ColorLayer>> groups;
    for (uint left = in.count(sizeof(uint64_t)); left > 0; --left) {
        const std::shared_ptr<ColorLayer> group = readLayer(in, bake);
        if (version >= 4) group->group = in.array<std::string>();
        groups.push_back(group);
    }
    bake.layers[kLsaoLampLayer] = joinGroups(*bake.layout, std::move(groups));
    if (in.value<uint>() != 0) bake.layers[kLsaoSunLayer] = readLayer(in, bake);
}

void writeBody(Writer& body, const Bake& bake) {
    body.value(bake.origin);
    body.value(bake.sceneHash);
    body.array(bake.settings);
    writeAreas(body, *bake.areas);
    body.array(bake.layout->grids);
    body.array(bake.layout->bricks);
    body.array(bake.layout->splits);
    body.value(bake.layout->cellCount);
    body.array(bake.cellWords);
    if (bake.doorTerms)
        writeTerms(body, *bake.doorTerms);
    else
        writeTerms(body, {});
    writeLayers(body, bake);
}

Bake readBody(Reader& in, uint version) {
    Bake bake;
    bake.origin = in.value<dvec3>();
    require(std::isfinite(bake.origin.x + bake.origin.y + bake.origin.z), "its origin is not a position");
    bake.sceneHash = in.value<uint64_t>();
    bake.settings = in.array<std::string>();
    bake.areas = std::make_shared<AreaMap>(readAreas(in, version));

    CellLayout layout;
    layout.grids = in.array<std::vector<LsaoGrid>>();
    if (version >= 3) {
        layout.bricks = in.array<std::vector<LsaoBrick>>();
        layout.splits = in.array<std::vector<LsaoBrick>>();
    } else {
        for (const uvec3 brick : in.array<std::vector<uvec3>>())
            layout.bricks.push_back({brick.x, brick.y, brick.z, 0});
    }
    layout.cellCount = in.value<uint>();
    bake.cellWords = in.array<std::vector<uint>>();
    checkLayout(layout, bake.areas->names().size(), bake.cellWords.size());
    for (const Portal& portal : bake.areas->portals()) layout.portals.push_back(blendingOf(portal));
    bake.layout = std::make_shared<CellLayout>(std::move(layout));
    if (version < 2) return bake;
    if (DoorTerms terms = readTerms(in, bake, kAmbientCellBytes); !terms.empty())
        bake.doorTerms = std::make_shared<DoorTerms>(std::move(terms));
    readLayers(in, bake, version);
    return bake;
}

/// Gives the file's version and its body.
std::pair<uint, std::string> unpack(std::string_view bytes) {
    if (!looksLikeBake(bytes)) throw BakeFileError{"not a .lsao file; make one with 'lighttight bake'"};
    require(bytes.size() >= sizeof(Header), "it is cut off");
    Reader in{bytes};
    const auto header = in.value<Header>();
    if (header.version > kBakeFileVersion)
        throw BakeFileError{"the bake has format version " + std::to_string(header.version) +
                            ", which is newer than this program; update Lighttight or bake it again"};
    require(header.version >= 1, "it has no version");
    require(in.bytes.size() >= header.packedBytes, "it is cut off");
    require(XXH64(in.bytes.data(), in.bytes.size(), 0) == header.checksum && in.bytes.size() == header.packedBytes,
            "its checksum is wrong");
    require(header.bodyBytes <= kMaxBodyBytes &&
                header.bodyBytes == ZSTD_getFrameContentSize(in.bytes.data(), in.bytes.size()),
            "its size is wrong");
    std::string body(header.bodyBytes, '\0');
    require(ZSTD_decompress(body.data(), body.size(), in.bytes.data(), in.bytes.size()) == body.size(),
            "it does not decompress");
    return {header.version, std::move(body)};
}

}  // namespace

bool looksLikeBake(std::string_view bytes) {
    return bytes.starts_with(kMagic);
}

std::string encodeBake(const Bake& bake) {
    Writer body;
    writeBody(body, bake);
    for (const Bake::Room& room : bake.movingRooms) {
        body.array(room.name);
        writeBody(body, *room.bake);
    }
    if (body.bytes.size() > kMaxBodyBytes)
        throw BakeFileError{
            "the bake takes over 4 GiB, which a file cannot hold; raise bake.cellSize, or split the level"};

    std::string packed(ZSTD_compressBound(body.bytes.size()), '\0');
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packer{ZSTD_createCCtx(), ZSTD_freeCCtx};
    if (!packer) throw std::bad_alloc{};
    ZSTD_CCtx_setParameter(packer.get(), ZSTD_c_compressionLevel, 6);
    // The bytes are the same for any number of workers but 0.
    ZSTD_CCtx_setParameter(packer.get(), ZSTD_c_nbWorkers, int(std::max(std::thread::hardware_concurrency(), 1u)));
    const size_t size =
        ZSTD_compress2(packer.get(), packed.data(), packed.size(), body.bytes.data(), body.bytes.size());
    if (ZSTD_isError(size)) throw std::bad_alloc{};
    packed.resize(size);

    Writer file;
    file.value(Header{{'L', 'S', 'A', 'O'}, kBakeFileVersion, body.bytes.size(), size, XXH64(packed.data(), size, 0)});
    return file.bytes + packed;
}

Bake decodeBake(std::string_view bytes) {
    const auto [version, body] = unpack(bytes);
    Reader in{body};
    Bake bake = readBody(in, version);
    while (version >= 3 && !in.bytes.empty()) {
        auto name = in.array<std::string>();
        bake.movingRooms.push_back({std::move(name), std::make_shared<Bake>(readBody(in, version))});
    }
    return bake;
}

}  // namespace lt
