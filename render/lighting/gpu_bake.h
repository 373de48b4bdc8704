#pragma once

#include "bake/cells/gpu_cells.h"
#include "render/lighting/riding_cells.h"

namespace lt {

/// A bake on the GPU, for lsao.glsl, with its doors in some state.
class GpuBake {
public:
    /// It uploads only what differs from the last one. Its doors are in their first state.
    void set(const Level& level, const Bake& baked);
    /// Says whether any has moved.
    bool setDoors(std::span<const float> fractions);
    bool setLamps(const LampFactors& factors);
    /// Likewise for the moving rooms, after the doors have been set.
    bool setRides(const std::vector<Ride>& rides, const Daylight& day);

    bool isLit(uint layer) const { return layers_[layer] && !layers_[layer]->isDark(); }
    /// As it was baked.
    const ColorLayer& sunLayer() const { return *sunLayer_; }
    /// With its doors as they are; null if it has none.
    const Bake* withDoors() const { return doors_ ? &doors_->bake() : nullptr; }
    void bind() const;

private:
    gl::Buffer& bufferOf(DoorTable table);
    void uploadChanges();

    std::shared_ptr<const CellLayout> layout_;
    GpuLayout gpuLayout_;
    gl::Buffer cellWords_;
    std::array<std::shared_ptr<const ColorLayer>, 2> layers_;
    std::shared_ptr<const ColorLayer> sunLayer_ = std::make_shared<ColorLayer>();
    std::array<gl::Buffer, 2> layerWords_;
    std::array<gl::BufferTexture, 4> textures_{gl::BufferTexture{"the bricks"}, gl::BufferTexture{"the cells"},
                                               gl::BufferTexture{"the lamps' layer"},
                                               gl::BufferTexture{"the sun's layer"}};
    std::unique_ptr<DoorState> doors_;
    /// Of a bake with lamplight and no doors. It gets a state only when a group is first dimmed.
    std::optional<Bake> undimmed_;
    LampFactors factors_;
    std::unique_ptr<RidingCells> riding_;  ///< if the level has moving rooms
};

}  // namespace lt
