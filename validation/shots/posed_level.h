#pragma once

#include "level/lights/light_reference.h"
#include "render/camera.h"

namespace lt {

/// Light by its source: the columns are the sky's, the sun's, the lamps' and the emissive surfaces'. An engine's
/// picture is this times a vector of unknown gains.
using SourceLight = glm::mat4x3;
enum Source { kSky, kSun, kLamps, kEmission };

inline vec4 luminanceBySource(const SourceLight& light) {
    return {luminance(light[kSky]), luminance(light[kSun]), luminance(light[kLamps]), luminance(light[kEmission])};
}

/// A point of a surface or of the air, and the way that it faces.
struct Receiver {
    vec3 point{0};
    vec3 normal{0};
    AreaId area = AreaId::Exterior;
};

/// What a pixel shows.
struct PixelHit : Receiver {
    enum class Kind : uint8_t {
        Sky,
        Judged,
        /// Its colour does not tell its light: glass, a back, a thing that moves, a glow or, in its own material, a
        /// metal or a black surface.
        Unjudged,
    };

    Kind kind = Kind::Sky;
    float distance = kInfinity;
    vec3 color{1};  ///< in which it is drawn
    SurfaceId surface{};
};

/// A level as another engine shows it, at the start of its animations, with the physical reference's light in it. It
/// is safe to use from many threads.
class PosedLevel {
public:
    /// The level must outlive it. With `opensDoors`, no door stops any light.
    PosedLevel(const Level& posed, const Tracer& open, const Settings& settings, bool opensDoors = false);
    PosedLevel(const PosedLevel&) = delete;
    PosedLevel& operator=(const PosedLevel&) = delete;

    /// By pixel, row by row.
    std::vector<PixelHit> tracePixels(const Camera& camera, ivec2 size, bool showsMaterials) const;
    /// How far a ray goes before it meets anything that is drawn, be it glass or a thing that moves.
    float freeDistance(vec3 from, vec3 direction, float reach = kInfinity) const;
    /// Whether a thing that moves is so near that it shades the point in an engine, which the reference lacks.
    bool isNearMoving(vec3 point) const { return moving_.any(Box{point, point}); }

    /// From the sun and the lamps. With more lamps than `rays`, it is an estimate.
    SourceLight directAt(const Receiver& receiver, int rays, Random& random) const;
    /// All the rest, as the mean of some paths.
    SourceLight indirectAt(const Receiver& receiver, int paths, Random& random) const;

    /// About the most that a dielectric could mirror towards an eye, whatever its roughness.
    SourceLight glossAt(const Receiver& surface, vec3 eye, Random& random) const;

    const Level& level;
    const Pose pose;
    const Tracer tracer;
    const Daylight day;
    const std::vector<PlacedLamp> lamps;

private:
    struct Posing {
        Pose pose;
        std::vector<float> doors;
    };
    static Posing posingOf(const Level& level, bool opensDoors);
    PosedLevel(const Level& posed, const Tracer& open, const Settings& settings, Posing posing);

    SourceLight radianceAlong(vec3 from, vec3 direction, Random& random) const;
    PixelHit tracePixel(const Camera::Ray& ray, bool showsMaterials, uint random) const;

    LightReference reference_;
    std::vector<bool> mirrored_;    ///< by instance
    std::vector<Facet> occluders_;  ///< what is drawn and stops none of the tracer's rays
    std::optional<RayCaster> occluderCaster_;
    BoxTree moving_;
};

}  // namespace lt
