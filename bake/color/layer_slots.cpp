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

uint64_t LayerSlot::sourceHashIn(const Bake& bake) const {
    if (layer != kLsaoLampLayer) return bake.layer(layer).sourceHash;
    for (const auto& own : groupsOf(bake.layers[layer]))
        if (own->group == name) return own->sourceHash;
    return 0;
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
