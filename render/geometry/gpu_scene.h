#pragma once

#include "level/zoning/moving_rooms.h"
#include "render/constants.h"
#include "render/geometry/bones.h"
#include "render/geometry/draw_list.h"
#include "render/geometry/gpu_materials.h"
#include "render/geometry/gpu_triangles.h"

namespace lt {

/// A level's triangles on the GPU, each side with its places, for mesh.vert.
class GpuScene {
public:
    /// Backs are those of single-sided surfaces that stand still. Panes are all that filters light.
    /// Reflected is Opaque without what moves, but for the doors' leaves and the sky.
    enum class Pass { Depth, Opaque, Reflected, Backs, Blended, FixedShadow, MovingShadow, Panes };

    /// It takes the textures and buffers of an `earlier` one, and writes only what an edit can change.
    GpuScene(const Level& level, const DrawList& surfaces, const Skeleton& skeleton, GpuScene* earlier = nullptr);

    bool hasMovingParts() const { return !moving_.batches.empty(); }
    bool hasBlendedParts() const { return hasBlendedParts_; }
    /// Poses what moves, and finds the places that it is in.
    void setPose(const Pose& pose, const std::vector<Ride>& rides);

    /// Leaves out the marked instances, but for their shadows. `surfaces` is the list that it was made from. Set the
    /// pose again.
    void hide(const DrawList& surfaces, const std::vector<bool>& instances);
    /// The batches that stand still and lie within the four sides of `clipFromWorld`, in rising order. Unless `areas`
    /// is empty, those that can be seen only from other areas are left out.
    std::vector<uint> batchesInView(const mat4& clipFromWorld, const std::vector<bool>& areas) const;
    const std::vector<Batch>& fixedBatches() const { return fixed_.batches; }
    const std::vector<Batch>& movingBatches() const { return moving_.batches; }
    const std::vector<uint>& shown() const { return shown_; }
    /// Leaves out the other batches that stand still, but for their shadows.
    void showOnly(std::vector<uint> batches) { shown_ = std::move(batches); }
    /// Draws, with the program in use, what lies within the four sides of `clipFromWorld`. Blended batches go from far
    /// to near for `eye`.
    /// Gives the number of triangles.
    size_t draw(Pass pass, const mat4& clipFromWorld, vec3 eye = {}, const Box& within = kEverywhere) const;
    /// Whether Pass::MovingShadow would draw anything.
    bool castsMovingShadow(const mat4& clipFromWorld, const Box& within) const;
    /// Whether a pane that moves lies in the box.
    bool hasMovingPanes(const Box& within = kEverywhere) const;
    void bindCuts() const { cuts_.bindStorage(kCutsSlot); }
    /// By lamp group.
    void dimEmission(std::span<const float> factors) { materials_->dimEmission(*level_.scene, factors); }

private:
    struct Geometry {
        std::vector<Batch> batches;
        GpuTriangles triangles;
    };

    void addMovingParts(const Skeleton& skeleton);
    void drawBatches(const Geometry& geometry, const std::vector<const Batch*>& batches, Pass pass) const;

    const Level& level_;
    std::weak_ptr<const DrawnGeometry> drawn_;
    std::shared_ptr<GpuMaterials> materials_;
    gl::VertexArray noAttributes_{"no attributes"};
    gl::Buffer cuts_;
    Geometry fixed_, moving_;
    std::vector<DrawnTriangle> movingTriangles_;  ///< as if no instance were mirrored
    std::vector<bool> isReflected_;               ///< by moving batch
    bool hasBlendedParts_ = false;
    std::vector<uint> shown_;
    std::vector<bool> hiddenInstances_;
};

}  // namespace lt
