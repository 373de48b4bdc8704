#pragma once

#include "render/culling/occlusion_culling.h"
#include "render/culling/portal_culling.h"
#include "render/haze/haze.h"
#include "render/lamps/gpu_lamps.h"
#include "render/lighting/gpu_bake.h"
#include "render/lighting/gpu_sky.h"
#include "render/reflections/reflections.h"
#include "render/shadows/sun_shadows.h"
#include "render/views.h"

namespace lt {

/// Makes a bilinear image of the size, unless it has that size.
void fitImage(gl::Texture& image, const char* label, GLenum format, ivec2 size);

/// Draws the backs of single-sided surfaces, which are black, into the G-buffer in use.
void drawBacks(const GpuScene& scene, const mat4& clipFromWorld);

/// Draws and lights the level. Triangles only fill a G-buffer, and compute shaders light it: data-centre GPUs run
/// those far faster than fragment shaders. What has not changed since the last frame is not done again.
class LitScene {
public:
    /// Call it first. The images stay, and so does all that the level shares with the one before, which must still
    /// live.
    void setLevel(const Level& level, const DrawList& surfaces, const Skeleton& skeleton);

    void setBake(const Bake& bake);
    const Level& level() const { return *level_; }
    const Bake* bakeWithDoors() const { return hasBake_ ? bake_.withDoors() : nullptr; }
    void hide(const DrawList& surfaces, const std::vector<bool>& instances);

    /// Fills the two layers and the depths or, for a view that shows surfaces, the images of those.
    /// Leaves the frame's constants bound.
    void draw(const Frame& frame, const RenderSettings& settings, View view, ivec2 size);
    void drawBlended(const gl::Framebuffer& target, float glare) const;

    /// Whether the last frame left probes to draw.
    bool hasStaleProbes() const { return reflections_ && !showsSurfaces_ && !reflections_->isUpToDate(); }

    int probesAFrame = kMaxProbes;  ///< the most that a frame draws
    size_t drawnTriangles = 0;      ///< into the G-buffer
    gl::Texture distant, near;      ///< alpha is the layer's fraction of the pixel
    gl::Texture depthAndBone;
    gl::Texture pointAndArea, normalAndBaked, allLight;

private:
    void setOpenSky();
    void resize(ivec2 size, int samples);
    bool isIndoors() const;
    /// Fills the depth buffer with the batches, and shows only those of them that it does not hide.
    void drawDepths(std::vector<uint> batches, bool cullsOccluded, bool isLit);
    void fillGBuffer(std::vector<uint> batches, bool mayCullOccluded, bool isLit);
    void drawShadows(const Frame& frame, const RenderSettings& settings);
    void findContacts();
    /// With the level's `defines` added, and with all that it reads bound.
    gl::Program lightingProgram(const char* shader, const std::string& defines, int samples) const;
    gl::Program layersProgram(int samples) const;
    void drawProbes();
    void bindForLighting() const;
    void lightLayers();
    void describeSurfaces(bool withLight);
    mat4 clipFromWorld() const;

    const Level* level_ = nullptr;
    std::unique_ptr<PortalCulling> culling_;
    std::vector<Ride> rides_;
    float near_ = 0;
    std::unique_ptr<GpuScene> scene_;
    SunShadows shadows_;
    std::unique_ptr<GpuLamps> lamps_;           ///< if the level has any
    std::unique_ptr<Reflections> reflections_;  ///< likewise
    Haze haze_;
    bool mayHaveHaze_ = false;  ///< it stays set, so that the lighting is not compiled again at each box
    OcclusionCulling occlusion_;
    std::vector<bool> wasVisible_;  ///< by batch, when occlusion culling last saw it
    gl::Program gBufferProgram_;
    std::optional<gl::Program> meshColorsProgram_, blendedProgram_;
    GpuBake bake_;
    bool hasBake_ = false;  ///< of this level
    GpuSky sky_;
    gl::Buffer block_{"the frame's constants", sizeof(FrameConstants)};
    std::array<gl::Texture, 2> contacts_;  ///< before and after the blur
    gl::Texture words_, emissive_, depth_;
    gl::Framebuffer gBuffer_;
    std::array<vec4, 4> samplePositions_{};

    // What the images now show.
    int samples_ = 0;
    FrameConstants constants_{};
    std::shared_ptr<const Pose> pose_;
    std::vector<float> lampFactors_;
    bool showsSurfaces_ = false;
    bool showsLight_ = false;
    bool shadowsMissPose_ = false;
    std::array<bool, 2> culls_{};  ///< by portals and by occlusion
    bool hidesSome_ = false;
    bool reflects_ = false;
    int shadowSize_ = 0;
    bool isLit_ = false;
};

}  // namespace lt
