#include "lsao/door_state.h"

#include <cstring>
#include <set>
#include <utility>

namespace lt {
namespace {

constexpr size_t kMaxFaces = size_t{6} * kLsaoBrickSide * kLsaoBrickSide * kLsaoBrickSide;

struct WeightedTerm {
    float weight;
    const uint8_t* values;
};

void sumAmbient(std::span<const WeightedTerm> terms, std::span<uint8_t> cells) {
    std::array<float, kMaxFaces> sums{};
    for (const WeightedTerm& term : terms) {
        for (size_t i = 0; i < cells.size(); ++i) {
            const auto root = float(term.values[i]);
            sums[i] += term.weight * (root * root) * (root * root);
        }
    }
    for (size_t i = 0; i < cells.size(); ++i)
        cells[i] = uint8_t(std::min(std::sqrt(std::sqrt(sums[i])) + 0.5f, 255.0f));
}

void sumColors(std::span<const WeightedTerm> terms, std::span<uint8_t> cells) {
    const size_t faces = cells.size() / sizeof(uint);
    std::array<std::array<float, kMaxFaces>, 3> sums{};
    std::array<uint, kMaxFaces> words;
    for (const WeightedTerm& term : terms) {
        std::memcpy(words.data(), term.values, cells.size());
        for (size_t i = 0; i < faces; ++i) {
            const vec3 color = lsaoDecodeColor(words[i]) * term.weight;
            for (int c = 0; c < 3; ++c) sums[c][i] += color[c];
        }
    }
    for (size_t i = 0; i < faces; ++i) words[i] = encodeColor({sums[0][i], sums[1][i], sums[2][i]});
    std::memcpy(cells.data(), words.data(), cells.size());
}

template <class Item>
std::span<uint8_t> writableBytes(std::vector<Item>& items) {
    return {reinterpret_cast<uint8_t*>(items.data()), items.size() * sizeof(Item)};
}

}  // namespace

DoorState::DoorState(const Bake& bake)
    : source_{.layers = bake.layers, .doorTerms = bake.doorTerms},
      bake_{bake},
      layout_{std::make_shared<CellLayout>(*bake.layout)},
      fractions_(bake.areas->doors().size(), 1),
      targetsOf_(fractions_.size()),
      hasMoved_(layout_->portals.size()) {
    bake_.layout = layout_;
    bake_.doorTerms = nullptr;
    if (bake.doorTerms) addTargets(*bake.doorTerms, DoorTable::Cells);
    for (size_t i = 0; i < layers_.size(); ++i) {
        const ColorLayer& layer = bake.layer(i);
        if (layer.doorTerms.empty()) continue;
        bake_.layers[i] = layers_[i] =
            std::make_shared<ColorLayer>(ColorLayer{layer.words, layer.sourceHash, layer.toSun});
        addTargets(layer.doorTerms, i == kLsaoLampLayer ? DoorTable::LampLayer : DoorTable::SunLayer);
    }
}

void DoorState::addTargets(const DoorTerms& terms, DoorTable table) {
    ColorLayer* layer = table == DoorTable::Cells
                            ? nullptr
                            : layers_[table == DoorTable::SunLayer ? kLsaoSunLayer : kLsaoLampLayer].get();
    const DoorSet* sets = terms.terms.data();
    const uint8_t* values = terms.values.data();
    for (const DoorTerms::Brick& own : terms.bricks) {
        const LsaoBrick& brick = layout_->bricks[own.index];
        std::span<uint8_t> cells;
        if (layer) {
            const std::span<const uint> colors = colorsOfBrick(*layout_, *layer, own.index);
            cells = writableBytes(layer->words)
                        .subspan(sizeof(uint) * size_t(colors.data() - layer->words.data()), colors.size_bytes());
        } else {
            cells = writableBytes(bake_.cellWords)
                        .subspan(kAmbientCellBytes * brick.firstCell, kAmbientCellBytes * cellCountOf(brick));
        }
        const auto index = uint(targets_.size());
        targets_.push_back({own.index, table, {sets, own.termCount}, values, cells});
        for (const DoorSet& set : targets_.back().terms)
            for (const uint16_t door : set)
                if (targetsOf_[door].empty() || targetsOf_[door].back() != index) targetsOf_[door].push_back(index);
        sets += own.termCount;
        values += cells.size() * own.termCount;
    }
}

bool DoorState::mark(size_t door, float fraction) {
    fraction = fraction > 0 ? std::min(fraction, 1.0f) : 0;
    if (std::exchange(fractions_[door], fraction) == fraction) return false;
    const PortalId portal = bake_.areas->doors()[door];
    layout_->portals[portal].shut = 1 - fraction;
    hasMoved_[portal] = true;
    for (const uint target : targetsOf_[door])
        if (!std::exchange(targets_[target].isStale, true)) stale_.push_back(target);
    return true;
}

void DoorState::sumStaleTargets() {
    std::vector<WeightedTerm> terms;
    for (const uint index : stale_) {
        Target& target = targets_[index];
        terms.clear();
        for (size_t t = 0; t < target.terms.size(); ++t)
            if (const float weight = target.terms[t].weight(fractions_); weight > 0)
                terms.push_back({weight, target.values + t * target.cells.size()});
        (target.table == DoorTable::Cells ? sumAmbient : sumColors)(terms, target.cells);
        target.isStale = false;
        if (!std::exchange(target.hasChanged, true)) changed_.push_back(index);
    }
    stale_.clear();
}

void DoorState::set(size_t door, float fraction) {
    mark(door, fraction);
    sumStaleTargets();
}

bool DoorState::set(std::span<const float> fractions) {
    bool changed = false;
    for (size_t door = 0; door < std::min(fractions.size(), fractions_.size()); ++door)
        changed |= mark(door, fractions[door]);
    sumStaleTargets();
    return changed;
}

std::span<const uint8_t> DoorState::bytesOf(DoorTable table) const {
    const auto bytes = [](const auto& items) {
        return std::span{reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof items[0]};
    };
    return table == DoorTable::Portals ? bytes(layout_->portals)
           : table == DoorTable::Cells
               ? bytes(bake_.cellWords)
               : bytes(bake_.layer(table == DoorTable::SunLayer ? kLsaoSunLayer : kLsaoLampLayer).words);
}

std::vector<DoorState::Change> DoorState::takeChanges() {
    std::vector<Change> changes;
    const auto add = [&](DoorTable table, size_t offset, size_t size) {
        constexpr size_t kGap = 1024;  // uploading this much more costs less than another call
        const size_t first = offset / sizeof(uint) * sizeof(uint);
        const size_t end = (offset + size + sizeof(uint) - 1) / sizeof(uint) * sizeof(uint);
        if (changes.empty() || changes.back().table != table || first < changes.back().offset ||
            first > changes.back().offset + changes.back().size + kGap)
            changes.push_back({table, first, 0});
        changes.back().size = std::max(changes.back().size, end - changes.back().offset);
    };
    for (const PortalId portal : bake_.areas->doors()) {
        if (hasMoved_[portal]) add(DoorTable::Portals, portal * sizeof(LsaoPortal), sizeof(LsaoPortal));
        hasMoved_[portal] = false;
    }
    std::ranges::sort(changed_);
    for (const uint index : changed_) {
        Target& target = targets_[index];
        add(target.table, size_t(target.cells.data() - bytesOf(target.table).data()), target.cells.size());
        target.hasChanged = false;
    }
    changed_.clear();
    return changes;
}

std::vector<size_t> DoorState::doorsAffecting(AreaId area, vec3 point) const {
    const LsaoGrid& grid = layout_->grids[size_t(area)];
    const std::vector<uint> bricks = bricksAround(*bake_.layout, grid, bake_.sampler().lsaoGridPosition(grid, point));
    std::set<size_t> doors;
    for (const Target& target : targets_)
        for (const DoorSet& set :
             std::ranges::count(bricks, target.brick) > 0 ? target.terms : std::span<const DoorSet>{})
            doors.insert(set.begin(), set.end());
    return {doors.begin(), doors.end()};
}

Bake withDoors(const Bake& bake, std::span<const float> fractions) {
    if (bake.areas->doors().empty()) return bake;
    DoorState state{bake};
    state.set(fractions);
    return state.bake();
}

}  // namespace lt
