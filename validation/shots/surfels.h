#pragma once

#include <unordered_map>

#include "validation/shots/posed_level.h"
#include "validation/shots/shot_picture.h"

namespace lt {

constexpr float kSurfelSize = 0.25f;
constexpr float kTileSize = 1;

/// A small piece of surface, with its light in the picture that shows it best.
struct Surfel : Receiver {
    SurfaceId surface{};
    uint shot = 0;
    uint tile = 0;
    uint pixels = 0;
    float size = 0;               ///< in square metres
    Reading reading;              ///< its pixels' mean, which noise does not lower
    float median = 0;             ///< of their lower bounds, which no speck of noise raises
    vec3 eye{0};                  ///< of that picture
    std::optional<float> albedo;  ///< if it is shown in its own material, which may have a gloss
    vec4 direct{0};               ///< the reference's, by source
};

/// The surfels that face one way in a metre cube. Bounced light is smooth, so they share their paths.
struct Tile {
    std::vector<uint> surfels;
    vec3 middle{0};
    SourceLight indirect{0};
};

/// All that a set of pictures says of the level's surfaces, beside the reference's light there.
struct Surfels {
    /// Reads the folder's pictures. Throws InputError for one from another camera, or at another exposure.
    Surfels(const PosedLevel& posed, const ShotList& list, const std::filesystem::path& folder,
            const Progress& progress);

    /// By source. It is noisy in dark rooms.
    vec4 lightOn(const Surfel& surfel) const { return surfel.direct + luminanceBySource(tiles[surfel.tile].indirect); }
    /// Null if no picture has one there.
    const Surfel* surfelAt(const Receiver& receiver) const;
    /// A smooth blend of the tiles round a point; nothing if it has none.
    std::optional<SourceLight> indirectAt(const Receiver& receiver) const;

    std::vector<Surfel> all;
    std::vector<Tile> tiles;
    std::vector<std::string> doubtfulShots;  ///< left out, as they may be from other cameras

private:
    void traceTiles(const PosedLevel& posed, const Progress& progress);

    std::unordered_map<uint64_t, uint> surfelsByKey_, tilesByKey_;
};

}  // namespace lt
