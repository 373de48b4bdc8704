#pragma once

#include "render/lighting/surface_image.h"
#include "render/post/bone_blur.h"
#include "render/post/camera_blur.h"
#include "render/post/pseudo_hdr.h"
#include "render/post/veil.h"

namespace lt {

/// Draws frames of a level on this thread's OpenGL context. All that it carries from one frame to the next is the
/// afterglow's history. The level must outlive it.
class Renderer {
public:
    explicit Renderer(const Level& level) : Renderer{level, listSurfaces(level)} {}
    /// For a list that another thread has made.
    Renderer(const Level& level, const DrawList& surfaces) { setLevel(level, surfaces); }
    /// For an edit of the level: it keeps its images, and the data that the edit did not change. The bake must be set
    /// again.
    void setLevel(const Level& level, const DrawList& surfaces);

    void setBake(const Bake& bake) { lit_.setBake(bake); }
    /// The bake with its doors as they were last drawn; null if it has none.
    const Bake* bakeWithDoors() const { return lit_.bakeWithDoors(); }
    /// Leaves the marked instances out of the picture until the next setLevel(). They still cast shadows. `surfaces`
    /// is the level's list.
    void hide(const DrawList& surfaces, const std::vector<bool>& instances) { lit_.hide(surfaces, instances); }

    /// For the views that need the reference, it draws what is compared; showTraced() then puts that right.
    void draw(const Frame& frame, const RenderSettings& settings, View view, ivec2 size);

    /// For a window, which would rather spread the reflection probes over some frames than wait for them.
    void limitProbesAFrame(int count) { lit_.probesAFrame = count; }
    /// Whether drawing the last frame again would better its reflections.
    bool isRefining() const { return lit_.probesAFrame > 0 && lit_.hasStaleProbes(); }

    /// Shows a ReferenceImage's values or error, of any size, for the last frame.
    void showTraced(const FloatImage& values, View view);

    /// In 8-bit sRGB, with the bottom row first.
    const gl::Texture& picture() const { return picture_; }
    Image readPicture() const;
    size_t drawnTriangles() const { return lit_.drawnTriangles; }
    /// Exposed and linear, before the tone curve; or the plain values of a view that shows surfaces.
    FloatImage readValues() const;
    /// After a view that shows surfaces.
    SurfaceImage readSurfaces() const;

private:
    enum class Mode { Light, Layer, Ambient, Areas, Error };  ///< as in show.comp

    void drawGeometry(Frame frame, RenderSettings settings, View view, ivec2 size);
    void drawLight(const Frame& frame, const RenderSettings& settings, View view);
    void finish(const Frame& frame, const RenderSettings& settings);
    void takeValues(const gl::Texture& source, Mode mode, float exposure);
    void show(Mode mode, float exposure);

    std::unique_ptr<Skeleton> skeleton_;
    LitScene lit_;
    PseudoHdr hdr_;
    Veil veil_;
    CameraBlur cameraBlur_;
    BoneBlur boneBlur_;
    ImagePass takeValues_{"render/post/show.comp", "#define VALUES"};
    ImagePass show_{"render/post/show.comp"};
    gl::Texture values_, picture_, traced_;
    float exposure_ = 1;
    bool mayGlow_ = false;
    bool mayVeil_ = false;
};

}  // namespace lt
