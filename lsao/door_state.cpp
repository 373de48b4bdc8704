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
      groups_{groupsOf(bake.layers[kLsaoLampLayer])},
      factors_(groups_.size(), 1),
      targetsOfGroup_(groups_.size()),
      targetsOf_(fractions_.size()),
      hasMoved_(layout_->portals.size()) {
    bake_.layout = layout_;
    bake_.doorTerms = nullptr;
    for (size_t i = 0; i < layers_.size(); ++i) {
        const ColorLayer& layer = bake.layer(i);
        if (i == kLsaoLampLayer ? layer.isDark() : layer.doorTerms.empty()) continue;
        bake_.layers[i] = layers_[i] =
            std::make_shared<ColorLayer>(ColorLayer{layer.words, layer.sourceHash, layer.toSun});
    }
    BrickTerms ambient, sun;
    if (bake.doorTerms) collectTerms(*bake.doorTerms, kAmbientCellBytes, kNoGroup, ambient);
    addTargets(std::move(ambient), DoorTable::Cells);
    if (layers_[kLsaoLampLayer]) addLampTargets();
    collectTerms(bake.layer(kLsaoSunLayer).doorTerms, kColorCellBytes, kNoGroup, sun);
    addTargets(std::move(sun), DoorTable::SunLayer);
}

void DoorState::collectTerms(const DoorTerms& terms, size_t cellBytes, size_t group, BrickTerms& bricks) const {
    const DoorSet* doors = terms.terms.data();
    const uint8_t* values = terms.values.data();
    for (const DoorTerms::Brick& own : terms.bricks) {
        for (uint term = 0; term < own.termCount; ++term) {
            bricks[own.index].push_back({*doors++, group, values});
            values += cellBytes * cellCountOf(layout_->bricks[own.index]);
        }
    }
}

// Where no door affects a group's light, all of that is one term.
void DoorState::addLampTargets() {
    BrickTerms bricks;
    for (size_t group = 0; group < groups_.size(); ++group) {
        const ColorLayer& layer = *groups_[group];
        collectTerms(layer.doorTerms, kColorCellBytes, group, bricks);
        for (uint brick = 0; brick < layout_->bricks.size(); ++brick) {
            const std::span<const uint> colors = colorsOfBrick(*layout_, layer, brick);
            if (colors.empty()) continue;
            std::vector<Term>& terms = bricks[brick];
            if (terms.empty() || terms.back().group != group)
                terms.push_back({{}, group, reinterpret_cast<const uint8_t*>(colors.data())});
        }
    }
    addTargets(std::move(bricks), DoorTable::LampLayer);
}

void DoorState::addTargets(BrickTerms bricks, DoorTable table) {
    ColorLayer* layer = table == DoorTable::Cells
                            ? nullptr
                            : layers_[table == DoorTable::SunLayer ? kLsaoSunLayer : kLsaoLampLayer].get();
    for (auto& [brickIndex, terms] : bricks) {
        const LsaoBrick& brick = layout_->bricks[brickIndex];
        std::span<uint8_t> cells;
        if (layer) {
            const std::span<const uint> colors = colorsOfBrick(*layout_, *layer, brickIndex);
            if (colors.empty()) continue;
            cells = writableBytes(layer->words)
                        .subspan(sizeof(uint) * size_t(colors.data() - layer->words.data()), colors.size_bytes());
        } else {
            cells = writableBytes(bake_.cellWords)
                        .subspan(kAmbientCellBytes * brick.firstCell, kAmbientCellBytes * cellCountOf(brick));
        }
        const auto index = uint(targets_.size());
        const auto listIn = [&](std::vector<uint>& targets) {
            if (targets.empty() || targets.back() != index) targets.push_back(index);
        };
        for (const Term& term : terms) {
            for (const uint16_t door : term.doors) listIn(targetsOf_[door]);
            if (term.group != kNoGroup) listIn(targetsOfGroup_[term.group]);
        }
        targets_.push_back({brickIndex, table, std::move(terms), cells});
    }
}

void DoorState::markStale(std::span<const uint> targets) {
    for (const uint target : targets)
        if (!std::exchange(targets_[target].isStale, true)) stale_.push_back(target);
}

bool DoorState::markGroup(size_t group, float factor) {
    constexpr float kMaxFactor = 1e6f;  // a colour is cut off long before
    factor = factor > 0 ? std::min(factor, kMaxFactor) : 0;
    if (std::exchange(factors_[group], factor) == factor) return false;
    markStale(targetsOfGroup_[group]);
    return true;
}

bool DoorState::mark(size_t door, float fraction) {
    fraction = fraction > 0 ? std::min(fraction, 1.0f) : 0;
    if (std::exchange(fractions_[door], fraction) == fraction) return false;
    const PortalId portal = bake_.areas->doors()[door];
    layout_->portals[portal].shut = 1 - fraction;
    hasMoved_[portal] = true;
    markStale(targetsOf_[door]);
    return true;
}

void DoorState::sumStaleTargets() {
    std::vector<WeightedTerm> terms;
    for (const uint index : stale_) {
        Target& target = targets_[index];
        terms.clear();
        for (const Term& term : target.terms) {
            const float weight = term.doors.weight(fractions_) * (term.group == kNoGroup ? 1 : factors_[term.group]);
            if (weight > 0) terms.push_back({weight, term.values});
        }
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

void DoorState::setLampGroup(size_t group, float factor) {
    markGroup(group, factor);
    sumStaleTargets();
}

bool DoorState::setLamps(const LampFactors& factors) {
    bool changed = false;
    for (size_t group = 0; group < groups_.size(); ++group) {
        const auto given = factors.find(groups_[group]->group);
        changed |= markGroup(group, given == factors.end() ? 1 : given->second);
    }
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
        if (std::ranges::count(bricks, target.brick) > 0)
            for (const Term& term : target.terms) doors.insert(term.doors.begin(), term.doors.end());
    return {doors.begin(), doors.end()};
}

Bake withDoors(const Bake& bake, std::span<const float> fractions, const LampFactors& lamps) {
    if (bake.areas->doors().empty() && lamps.empty()) return bake;
    DoorState state{bake};
    state.set(fractions);
    state.setLamps(lamps);
    return state.bake();
}

}  // namespace lt
