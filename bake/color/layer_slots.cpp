#include "bake/color/layer_slots.h"

#include "lsao/file/cell_coding.h"

namespace lt {
namespace {

/// Leaves the layer as it is if no group goes.
void dropGroups(Bake& bake, const std::function<bool(const std::string&)>& goes) {
    auto groups = groupsOf(bake.layers[kLsaoLampLayer]);
    if (std::erase_if(groups, [&](const auto& own) { return goes(own->group); }) > 0)
        bake.layers[kLsaoLampLayer] = joinGroups(*bake.layout, std::move(groups));
}

}  // namespace

const ColorLayer* LayerSlot::findIn(const Bake& bake, uint64_t sourceHash) const {
    for (const auto& own : groupsOf(bake.layers[layer]))  // the sun's layer is its own one group
        if ((layer != kLsaoLampLayer || own->group == name) && own->sourceHash == sourceHash) return own.get();
    return nullptr;
}

void LayerSlot::put(Bake& bake, ColorLayer baked) const {
    if (baked.sourceHash != 0) roundForFile(baked);  // a stand-in is never stored
    if (layer != kLsaoLampLayer) {
        bake.layers[layer] = std::make_shared<ColorLayer>(std::move(baked));
        return;
    }
    baked.group = name;
    auto groups = groupsOf(bake.layers[layer]);
    std::erase_if(groups, [&](const auto& own) { return own->group == name; });
    groups.push_back(std::make_shared<ColorLayer>(std::move(baked)));
    std::ranges::sort(groups, {}, &ColorLayer::group);
    bake.layers[layer] = joinGroups(*bake.layout, std::move(groups));
}

void LayerSlot::clear(Bake& bake) const {
    if (layer == kLsaoLampLayer)
        dropGroups(bake, [&](const std::string& other) { return other == name; });
    else
        bake.layers[layer] = nullptr;
}

std::vector<LayerSlot> layerSlotsOf(const Scene& scene) {
    std::vector<LayerSlot> slots;
    slots.reserve(scene.lampGroups.size() + 1);
    for (const std::string& name : scene.lampGroups) slots.push_back({kLsaoLampLayer, int(slots.size()), name});
    slots.push_back({kLsaoSunLayer});
    return slots;
}

void dropLostGroups(Bake& bake, const Scene& scene) {
    dropGroups(bake, [&](const std::string& name) { return std::ranges::count(scene.lampGroups, name) == 0; });
}

}  // namespace lt
