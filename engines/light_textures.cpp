// WebGL 2 has no storage buffers and Godot no integer textures, so the tables become floats and the colours bytes.
// The ambient, the colour layers and the doors all take one form, a brick's list of terms, which the shader weights and
// adds up. So neither a new sky nor a moving door changes a cell.
#include "engines/light_textures.h"

#include <fmt/core.h>

#include <cstring>
#include <glm/packing.hpp>
#include <utility>

#include "base/error.h"
#include "level/lights/daylight.h"

namespace lt {
namespace {

constexpr uint kTextureWidth = 4096;
constexpr size_t kMaxColorRows = 16384;
constexpr size_t kMaxTableRows = 4096;  ///< as a float counts exactly up to 2^24

/// A DirectDraw Surface, which is a header of 32 words and then the texels. They are four floats or four bytes.
template <class Texel>
std::string encodeDds(std::vector<Texel> texels, size_t maxRows) {
    const size_t rows = std::max<size_t>((texels.size() + kTextureWidth - 1) / kTextureWidth, 1);
    if (rows > maxRows)
        throw InputError{
            fmt::format("the bake needs a texture of {} rows, and the limit is {}; raise bake.cellSize, "
                        "or split the level",
                        rows, maxRows)};
    texels.resize(rows * kTextureWidth, Texel{0});
    constexpr uint kMagic = 0x20534444, kHasSizeAndPitch = 0x100f, kIsTexture = 0x1000;
    constexpr std::array<uint, 8> kFloats{32, 0x4, 116};  // D3DFMT_A32B32G32R32F
    constexpr std::array<uint, 8> kBytes{32, 0x41, 0, 32, 0xff, 0xff00, 0xff0000, 0xff000000};
    std::array<uint, 32> header{kMagic,     124,           kHasSizeAndPitch,
                                uint(rows), kTextureWidth, kTextureWidth * sizeof(Texel)};
    std::ranges::copy(sizeof(Texel) == 4 ? kBytes : kFloats, &header[19]);
    header[27] = kIsTexture;
    return std::string{reinterpret_cast<const char*>(header.data()), sizeof header}.append(
        reinterpret_cast<const char*>(texels.data()), texels.size() * sizeof(Texel));
}

class TextureWriter {
public:
    TextureWriter(const Bake& bake, bool fillsRooms) : bake_{bake}, layout_{*bake.layout} {
        if (fillsRooms) {
            colors_.assign(size_t{6} * 64, encodeColor(vec3{1}));
            // A grid's bricks, and those of its cells' further parts, run up to the next grid's.
            const size_t areas = bake.areas->names().size();
            for (size_t grid = 0; grid < layout_.grids.size(); ++grid)
                if (brickCountOf(layout_.grids[grid]) > 0)
                    areasFromBricks_.try_emplace(layout_.grids[grid].bricks.w, AreaId(grid < areas ? grid : 0));
        }
        for (const auto& group : groupsOf(bake.layers[kLsaoLampLayer]))
            groups_.push_back({group.get(), {&group->doorTerms}});
    }

    LightTextures write(const PlaneTrees& trees, int placeTree, float normalPush, const DirectTables& direct) {
        constexpr size_t kHeader = 2, kNode = 2, kGrid = 5, kPortal = 5;  // in texels
        const size_t firstGrid = kHeader + kNode * trees.nodes.size();
        const size_t firstPortal = firstGrid + kGrid * layout_.grids.size();
        const size_t firstBrick = firstPortal + kPortal * layout_.portals.size();
        const size_t firstSplit = firstBrick + layout_.bricks.size();
        tables_ = {{firstGrid, firstPortal, bake_.areas->names().size(), layout_.portals.size()},
                   {placeTree, normalPush, layout_.splits.empty() ? 0 : layout_.bricks.size(), 0}};
        for (const PlaneTrees::Node& node : trees.nodes)
            tables_.insert(tables_.end(), {node.plane, {node.above, node.below, 0, 0}});
        for (const LsaoGrid& g : layout_.grids)
            tables_.insert(tables_.end(), {g.axisX,
                                           g.axisY,
                                           g.axisZ,
                                           {ivec3{g.bricks}, firstBrick + g.bricks.w},
                                           {g.cellSize, g.coarser, g.belowHorizon, g.outdoors}});
        for (const LsaoPortal& p : layout_.portals)
            tables_.insert(tables_.end(),
                           {p.axisX, p.axisY, p.axisZ, {p.halfSize, p.blend}, {p.halfThroat, p.back, p.front, 0}});
        tables_.resize(firstSplit);
        if (!layout_.splits.empty()) addSplits(firstBrick);
        for (size_t brick = 0; brick < layout_.bricks.size(); ++brick) {
            const size_t firstTerm = tables_.size();
            addTermsOf(brick);
            const uint64_t mask = maskOf(layout_.bricks[brick]);
            const size_t terms = tables_.size() - firstTerm;
            if (terms > 255) throw InputError{"a brick of the bake has over 255 terms; bake the level again"};
            tables_[firstBrick + brick] = {mask & 0xffffff, mask >> 24 & 0xffffff, mask >> 48 | terms << 16, firstTerm};
        }
        std::vector<TermWeight> weights(weights_.size());
        for (const auto& [weight, index] : weights_) weights[index] = weight;
        const size_t firstPane = tables_.size();
        tables_.insert(tables_.end(), direct.panes.begin(), direct.panes.end());
        const size_t firstShadowRow = (colors_.size() + kTextureWidth - 1) / kTextureWidth;
        colors_.resize(firstShadowRow * kTextureWidth);
        colors_.insert(colors_.end(), direct.shadows.begin(), direct.shadows.end());
        return {encodeDds(std::move(tables_), kMaxTableRows), encodeDds(std::move(colors_), kMaxColorRows), weights,
                firstPane, firstShadowRow};
    }

private:
    /// A source's door terms, and how many of their bricks, terms and bytes have been read.
    struct TermCursor {
        const DoorTerms* all;
        size_t brick = 0, term = 0, byte = 0;
    };

    /// A texel for each brick, and then the entries, of two texels each.
    void addSplits(size_t firstBrick) {
        const size_t firstSplit = tables_.size();
        const size_t firstEntry = firstSplit + layout_.bricks.size();
        tables_.resize(firstEntry + 2 * layout_.splits.size());
        const auto linkOf = [](uint link) { return link >= kLsaoLeafBit ? -1 - int(link - kLsaoLeafBit) : int(link); };
        for (size_t i = 0; i < layout_.splits.size(); ++i) {
            const LsaoBrick& node = layout_.splits[i];
            tables_[firstEntry + 2 * i] = {glm::unpackSnorm2x16(node.low), glm::unpackSnorm2x16(node.high)};
            tables_[firstEntry + 2 * i + 1] = {linkOf(node.firstCell), linkOf(node.split), 0, 0};
        }
        for (size_t b = 0; b < layout_.bricks.size(); ++b) {
            if (layout_.bricks[b].split == 0) continue;
            const size_t entry = layout_.bricks[b].split - layout_.bricks.size();
            const LsaoBrick& head = layout_.splits[entry];
            const uint64_t mask = maskOf(head);
            tables_[firstSplit + b] = {mask & 0xffffff, mask >> 24 & 0xffffff, mask >> 48, firstEntry + 2 * entry};
            tables_[firstEntry + 2 * entry] = {firstBrick + head.firstCell, head.split, 0, 0};
            tables_[firstEntry + 2 * entry + 1] = vec4{0};
        }
    }

    /// Bricks must come in order. One that no door affects has a single term for each source.
    void addTermsOf(size_t index) {
        const LsaoBrick& brick = layout_.bricks[index];
        const size_t cells = cellCountOf(brick);
        const auto* ambient = reinterpret_cast<const uint8_t*>(bake_.cellWords.data());
        // A layer that holds a sky image is the sky's light, in place of the ambient.
        const bool hasSkyImage = Daylight::holdsSkyImage(bake_.layer(kLsaoSunLayer));
        const TermWeight ofSunLayer{hasSkyImage ? TermSource::Sky : TermSource::Sun};
        if (!hasSkyImage && !addDoorTerms({TermSource::Sky}, cursors_[0], index))
            addTerm({TermSource::Sky},
                    greysOf({ambient + kAmbientCellBytes * brick.firstCell, kAmbientCellBytes * cells}));
        if (!addDoorTerms(ofSunLayer, cursors_[1], index))
            addTerm(ofSunLayer, colorsOfBrick(layout_, bake_.layer(kLsaoSunLayer), index));
        for (auto& [layer, cursor] : groups_)
            if (const TermWeight weight{TermSource::Lamps, {}, layer->group}; !addDoorTerms(weight, cursor, index))
                addTerm(weight, colorsOfBrick(layout_, *layer, index));
        if (cells == 0 || areasFromBricks_.empty()) return;
        if (const AreaId area = std::prev(areasFromBricks_.upper_bound(index))->second; area != AreaId::Exterior)
            tables_.emplace_back(numberOf({.source = TermSource::Lamps, .filledRoom = area}), 0, 0, 0);
    }

    size_t numberOf(const TermWeight& weight) { return weights_.try_emplace(weight, weights_.size()).first->second; }

    std::vector<uint> greysOf(std::span<const uint8_t> codes) const {
        const CellSampler cells = bake_.sampler();
        std::vector<uint> greys(codes.size());
        std::ranges::transform(codes, greys.begin(),
                               [&](uint code) { return encodeColor(vec3{cells.lsaoDecode(code)}); });
        return greys;
    }

    /// Says whether doors affect that source's light in the brick.
    bool addDoorTerms(const TermWeight& whole, TermCursor& at, size_t brick) {
        const bool isGrey = at.all == bake_.doorTerms.get();
        if (!at.all || at.brick == at.all->bricks.size() || at.all->bricks[at.brick].index != brick) return false;
        const size_t cells = cellCountOf(layout_.bricks[brick]);
        const size_t bytes = cells * (isGrey ? kAmbientCellBytes : kColorCellBytes);
        for (const size_t end = at.term + at.all->bricks[at.brick++].termCount; at.term < end; ++at.term) {
            const auto values = std::span{at.all->values}.subspan(std::exchange(at.byte, at.byte + bytes), bytes);
            std::vector<uint> colors = isGrey ? greysOf(values) : std::vector<uint>(6 * cells);
            if (!isGrey) std::memcpy(colors.data(), values.data(), bytes);
            TermWeight weight = whole;
            for (const uint16_t door : at.all->terms[at.term]) weight.doors.push_back(bake_.areas->doors()[door]);
            addTerm(weight, colors);
        }
        return true;
    }

    void addTerm(const TermWeight& weight, std::span<const uint> colors) {
        if (std::ranges::all_of(colors, [](uint color) { return color == 0; })) return;
        tables_.emplace_back(numberOf(weight), colors_.size() / 6, 0, 0);
        colors_.insert(colors_.end(), colors.begin(), colors.end());
    }

    const Bake& bake_;
    const CellLayout& layout_;
    /// The sky's and the sun's.
    std::array<TermCursor, 2> cursors_{{{bake_.doorTerms.get()}, {&bake_.layer(kLsaoSunLayer).doorTerms}}};
    std::vector<std::pair<const ColorLayer*, TermCursor>> groups_;
    /// If rooms are filled, the area of the bricks from each of these on. The first colours are then a white brick.
    std::map<size_t, AreaId> areasFromBricks_;
    std::vector<vec4> tables_;
    std::vector<uint> colors_;
    std::map<TermWeight, size_t> weights_;
};

}  // namespace

LightTextures makeLightTextures(const Bake& bake, const PlaneTrees& trees, int placeTree, float normalPush,
                                const DirectTables& direct, bool fillsRooms) {
    return TextureWriter{bake, fillsRooms}.write(trees, placeTree, normalPush, direct);
}

}  // namespace lt
