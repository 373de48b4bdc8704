#include "lsao/bake_file.h"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "lsao/file/tables.h"

namespace lt {
namespace {

using namespace file;

constexpr std::string_view kMagic = "LSAO";
constexpr uint64_t kMaxBodyBytes = uint64_t{4} << 30;

struct Header {
    char magic[4];
    uint version;
    uint64_t bodyBytes;
    uint64_t packedBytes;
    uint64_t checksum;  // of the packed body
};

static_assert(sizeof(Header) == 32);

void writeLayer(Writer& out, const CellLayout& layout, const ColorLayer& layer) {
    out.value(layer.sourceHash);
    out.value(layer.toSun);
    writeColors(out, layout, layer.words);
    writeTerms(out, layout, layer.doorTerms, kColorCellBytes);
}

std::shared_ptr<ColorLayer> readLayer(Reader& in, const Bake& bake) {
    auto layer = std::make_shared<ColorLayer>();
    layer->sourceHash = in.value<uint64_t>();
    layer->toSun = in.value<vec3>();
    require(inRange(layer->toSun), "the sun is out of range");
    layer->words = readColors(in, *bake.layout);
    layer->doorTerms = readTerms(in, bake, kColorCellBytes);
    for (const DoorTerms::Brick& brick : layer->doorTerms.bricks)
        require(!colorsOfBrick(*bake.layout, *layer, brick.index).empty(), "a dark brick has terms");
    return layer;
}

void writeLayers(Writer& out, const Bake& bake) {
    const auto groups = groupsOf(bake.layers[kLsaoLampLayer]);
    out.value(uint(groups.size()));
    for (const auto& group : groups) {
        writeLayer(out, *bake.layout, *group);
        out.array(group->group);
    }
    out.value(uint{bake.layers[kLsaoSunLayer] != nullptr});
    if (bake.layers[kLsaoSunLayer]) writeLayer(out, *bake.layout, *bake.layers[kLsaoSunLayer]);
}

void readLayers(Reader& in, Bake& bake) {
    std::vector<std::shared_ptr<const ColorLayer>> groups;
    for (uint left = in.count(sizeof(uint64_t)); left > 0; --left) {
        const std::shared_ptr<ColorLayer> group = readLayer(in, bake);
        if (in.version >= 4) group->group = in.array<std::string>();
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
    writeAmbient(body, bake);
    const DoorTerms none;
    writeTerms(body, *bake.layout, bake.doorTerms ? *bake.doorTerms : none, kAmbientCellBytes);
    writeLayers(body, bake);
}

Bake readBody(Reader& in) {
    Bake bake;
    bake.origin = in.value<dvec3>();
    require(std::isfinite(bake.origin.x + bake.origin.y + bake.origin.z), "its origin is not a position");
    bake.sceneHash = in.value<uint64_t>();
    bake.settings = in.array<std::string>();
    bake.areas = std::make_shared<AreaMap>(readAreas(in));
    readAmbient(in, bake);
    if (in.version < 2) return bake;
    if (DoorTerms terms = readTerms(in, bake, kAmbientCellBytes); !terms.empty())
        bake.doorTerms = std::make_shared<DoorTerms>(std::move(terms));
    readLayers(in, bake);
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
    Reader in{body, version};
    Bake bake = readBody(in);
    while (in.version >= 3 && !in.bytes.empty()) {
        auto name = in.array<std::string>();
        bake.movingRooms.push_back({std::move(name), std::make_shared<Bake>(readBody(in))});
    }
    return bake;
}

}  // namespace lt
