#include "render/lighting/gpu_bake.h"

#include <utility>

#include "base/gl/context.h"
#include "render/constants.h"

namespace lt {

void GpuBake::set(const Level& level, const Bake& baked) {
    riding_ = level.movingRooms.empty() ? nullptr : std::make_unique<RidingCells>(level, baked);
    const Bake& bake = riding_ ? riding_->joined() : baked;
    sunLayer_ = baked.layers[kLsaoSunLayer] ? baked.layers[kLsaoSunLayer] : std::make_shared<ColorLayer>();
    const bool hadDoors = doors_ != nullptr;
    if (std::exchange(layout_, bake.layout) != bake.layout)
        gpuLayout_.assign(*layout_);
    else if (hadDoors)
        gpuLayout_.portals.write(layout_->portals);
    cellWords_.assign("the cells", bake.cellWords);
    for (size_t i = 0; i < layers_.size(); ++i) {
        if (layers_[i] != bake.layers[i] || layerWords_[i].id() == 0 || hadDoors)
            layerWords_[i].assign("a colour layer", bake.layer(i).words);
        layers_[i] = bake.layers[i];
    }
    doors_ = bake.areas->doors().empty() ? nullptr : std::make_unique<DoorState>(bake);
    undimmed_.reset();
    if (!doors_ && isLit(kLsaoLampLayer)) undimmed_ = bake;
    factors_.clear();
    setDoors(bake.areas->firstOpenings());
}

bool GpuBake::setDoors(std::span<const float> fractions) {
    if (!doors_ || !doors_->set(fractions)) return false;
    uploadChanges();
    return true;
}

bool GpuBake::setLamps(const LampFactors& factors) {
    if (std::exchange(factors_, factors) == factors) return false;
    if (!doors_ && undimmed_) doors_ = std::make_unique<DoorState>(*undimmed_);
    if (doors_ && doors_->setLamps(factors)) uploadChanges();
    if (riding_) riding_->setLamps(factors);
    return true;
}

void GpuBake::uploadChanges() {
    for (const auto& [table, offset, size] : doors_->takeChanges())
        bufferOf(table).write(doors_->bytesOf(table).data() + offset, size, offset);
}

bool GpuBake::setRides(const std::vector<Ride>& rides, const Daylight& day) {
    if (!riding_) return false;
    const std::vector<RidingCells::Patch> patches = doors_
                                                        ? riding_->ride(rides, doors_->bake(), doors_->fractions(), day)
                                                        : riding_->ride(rides, riding_->joined(), {}, day);
    for (const auto& [table, offset, bytes] : patches) {
        auto& buffer = table ? bufferOf(*table) : gpuLayout_.grids;
        buffer.write(bytes.data(), bytes.size(), offset);
    }
    return !patches.empty();
}

gl::Buffer& GpuBake::bufferOf(DoorTable table) {
    const std::array buffers{&gpuLayout_.portals, &cellWords_, &layerWords_[kLsaoLampLayer],
                             &layerWords_[kLsaoSunLayer]};
    return *buffers.at(size_t(table));
}

void GpuBake::bind() const {
    if (layout_) gpuLayout_.bind(cellWords_);
    for (size_t i = 0; i < layerWords_.size(); ++i) layerWords_[i].bindStorage(kLayersSlot + i);
    if (gl::takesGpuPaths() || !layout_) return;
    textures_[0].bind(kBakeUnit, gpuLayout_.bricks, GL_RGBA32UI);
    textures_[1].bind(kBakeUnit + 1, cellWords_, GL_R32UI);
    for (uint i = 0; i < layerWords_.size(); ++i) textures_[2 + i].bind(kBakeUnit + 2 + i, layerWords_[i], GL_R32UI);
}

}  // namespace lt
