#pragma once

#include "level/zoning/moving_rooms.h"
#include "render/culling/portal_culling.h"
#include "render/lamps/drawn_lamp.h"
#include "render/lamps/shadow_atlas.h"

namespace lt {

/// A level's lamps for lamps.glsl: which may light each area, and their shadows. What stands still is drawn into a
/// lamp's shadow map once, so hundreds of lamps cost a frame only their lighting.
class GpuLamps {
public:
    /// Of more than this, those that are brightest at the camera are drawn.
    static constexpr size_t kMaxLamps = 1024;
    /// Things that move cast the shadows of this many lamps, again the brightest at the camera.
    static constexpr size_t kMaxMovingShadows = 8;

    /// All three must outlive it.
    GpuLamps(const Level& level, const GpuScene& scene, const PortalCulling& portals);

    /// For the shaders that include lamps.glsl.
    std::string defines() const;

    /// For the next update: the groups' factors, and Frame::triedLamp. Says whether either has changed.
    bool setLamps(const std::vector<float>& factors, const std::shared_ptr<const PlacedLamp>& tried);
    /// The scene must be in the pose.
    void update(const Pose& pose, const std::vector<Ride>& rides, bool poseChanged, vec3 eye,
                const RenderSettings& settings);
    /// After a door has shut or opened.
    void findEntrancesAgain();
    /// Towards each directional lamp that is drawn. The first is sun number 1.
    const std::vector<vec3>& toSuns() const { return toSuns_; }

    void bind(const gl::Program& program) const;

private:
    struct Slot {
        PlacedLamp lamp;
        Box reach;  ///< of its light, with all doors open
        std::vector<PortalCulling::Entrance> entrances;
        bool hasShadow = false;
        bool hasMovingPanes = false;  ///< in its filter
    };

    std::vector<PlacedLamp> choose(const Pose& pose, vec3 eye) const;
    /// Where it is brighter than the faintest that is drawn.
    Box rangeOf(const PlacedLamp& lamp) const;
    Slot slotFor(const PlacedLamp& lamp) const;
    void writeLists();
    void drawShadows(vec3 eye, int shadowSize, bool poseChanged);

    const Level& level_;
    const GpuScene& scene_;
    const PortalCulling& portals_;
    std::vector<Box> areaBounds_;
    gl::Program program_;
    std::optional<gl::Program> paneProgram_;  ///< if the level has panes
    /// By moving room, the area whose lamps shine into it and that its own shine out into; none while it is sealed.
    std::vector<std::optional<AreaId>> opensTo_;
    float intensity_ = -1;
    std::vector<float> factors_;
    std::shared_ptr<const PlacedLamp> tried_;
    std::vector<Slot> slots_;  ///< the directional lamps come last
    std::vector<size_t> withMovingShadows_;
    std::vector<DrawnLamp> drawn_;
    std::vector<vec3> toSuns_;
    ShadowAtlas fixed_, moving_;
    gl::Buffer lamps_{"the lamps", kMaxLamps * sizeof(DrawnLamp)};
    gl::Buffer lists_;
    gl::BufferTexture lampTexture_{"the lamps"};
    gl::BufferTexture listTexture_{"the areas' lamps"};
};

}  // namespace lt
