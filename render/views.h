#pragma once

#include <array>
#include <string_view>

namespace lt {

enum class View {
    Final,
    Ambient,
    Areas,
    Reference,
    AmbientError,
    Light,
    Error,
    WorkLight,
    Unlit,
    Wireframe,
    BackFaces,
    Distant,
    Near,
    Composite,
    Masked,
    Reduced,
    Mixed,
    Stored,
    Enlarged,
    Combined
};

struct ViewInfo {
    std::string_view name;
    std::string_view meaning;
};

/// By View.
constexpr std::array<ViewInfo, 20> kViews{{
    {"final", "The finished picture."},
    {"ambient", "The baked ambient of each surface."},
    {"areas", "Each surface in the colour of its area."},
    {"reference", "The portal reference's ambient, path-traced at each pixel."},
    {"ambient-error",
     "The baked ambient against the reference's: red is too bright and blue too dark, fully at 3 stops."},
    {"light", "All the light of each surface, as if it were white."},
    {"error", "All the baked light against the reference's: red is too bright and blue too dark, fully at 3 stops."},
    {"work-light", "A lamp at the camera is added to the level's light, so that no room is too dark to see."},
    {"unlit", "Each surface in its base colour."},
    {"wireframe", "The edges of the triangles."},
    {"back-faces", "Fronts are blue. Backs are red, or violet where the material is double-sided."},
    {"distant", "Step 1: the distant view."},
    {"near", "Step 2: the near scene."},
    {"composite", "Step 3: both, put together by depth, with the glare."},
    {"masked", "Step 4: the distant view alone, masked by depth."},
    {"reduced", "Step 5: that, reduced to 64 x 64."},
    {"mixed", "Step 6: that, mixed with the stored image."},
    {"stored", "Step 7: the image that the next frame will mix with."},
    {"enlarged", "Step 8: the mixed image, enlarged."},
    {"combined", "Step 9: the picture with the bloom added, and with no blur and no veil."},
}};

/// Whether the view shows facts about surfaces, and not light.
constexpr bool showsSurfaces(View view) {
    return view >= View::Ambient && view <= View::Error;
}

/// Whether the view shows the geometry, however dark it is. No look and no exposure acts on it.
constexpr bool showsGeometry(View view) {
    return view >= View::WorkLight && view <= View::BackFaces;
}

/// Whether the view is one of the nine steps of the bloom.
constexpr bool isBloomStep(View view) {
    return view >= View::Distant;
}

/// Whether the view is of the ambient alone, so that it needs no colour layer.
constexpr bool showsAmbient(View view) {
    return view == View::Ambient || view == View::Reference || view == View::AmbientError;
}

/// Whether it is one of the views of surfaces that count all the light.
constexpr bool showsLight(View view) {
    return view == View::Light || view == View::Error;
}

constexpr bool showsError(View view) {
    return view == View::AmbientError || view == View::Error;
}

constexpr bool needsReference(View view) {
    return view == View::Reference || showsError(view);
}

}  // namespace lt
