// The colours of the views that show surfaces, in sRGB. Both GLSL and C++.
#ifndef __cplusplus
#include "base/spiral.glsl"
#endif

/// The exterior is grey; the golden angle keeps areas with near numbers apart.
SHARED vec3 areaColor(uint area) {
    vec3 wheel = abs(fract(vec3(1.0f - goldenTurns(area)) + vec3(0.0f, 0.666667f, 0.333333f)) * 6.0f - 3.0f) - 1.0f;
    return area == 0u ? vec3(0.62f) : vec3(0.3f) + clamp(wheel, vec3(0.0f), vec3(1.0f)) * (area % 2u == 0u ? 0.5f : 0.65f);
}

const float kFullErrorStops = 3.0f;

/// Grey where the bake is right, red where it is too bright and blue where it is too dark.
SHARED vec3 errorColor(float stops) {
    vec2 fractions = clamp(vec2(stops, -stops) / kFullErrorStops, vec2(0.0f), vec2(1.0f));
    vec3 grey = vec3(0.8f);
    return grey + (vec3(0.8f, 0.05f, 0.03f) - grey) * fractions.x + (vec3(0.05f, 0.2f, 0.75f) - grey) * fractions.y;
}
