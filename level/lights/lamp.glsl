// A lamp of KHR_lights_punctual, as the tracers and the renderer see it. Both GLSL and C++.
#ifndef SHARED
#define SHARED
#endif

/// In metres. Nothing this close to a lamp shades it, so one that is put exactly on a ceiling still shines.
const float kLampRadius = 0.01f;

struct LampShape {
    vec3 position;
    float range;     ///< 0 is endless
    vec3 direction;  ///< of its light
    uint isDirectional;
    vec2 cone;  ///< a spot's fade is its cosine times x, plus y
};

/// What the range and the cone leave of the light that has gone `away` metres along a unit direction.
SHARED float lampFade(LampShape lamp, vec3 direction, float away) {
    float gone = lamp.range > 0.0f ? away / lamp.range : 0.0f;
    vec2 left = clamp(vec2(1.0f - gone * gone * gone * gone, dot(direction, lamp.direction) * lamp.cone.x + lamp.cone.y), 0.0f, 1.0f);
    return left.x * left.y * left.y;
}

/// xyz is the direction from the point to the lamp, and w the factor of the lamp's colour for a surface facing it.
SHARED vec4 lampAt(LampShape lamp, vec3 point) {
    if (lamp.isDirectional != 0u) return vec4(-lamp.direction, 1.0f);
    vec3 toLamp = lamp.position - point;
    float away = length(toLamp);
    away = away > kLampRadius ? away : kLampRadius;
    toLamp /= away;
    return vec4(toLamp, lampFade(lamp, -toLamp, away) / (away * away));
}
