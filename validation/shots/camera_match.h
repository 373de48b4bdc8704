#pragma once

#include "validation/shots/posed_level.h"
#include "validation/shots/shot_picture.h"

namespace lt {

/// Whether two pixels that are near each other show one smooth surface.
bool isOneSurface(const PixelHit& a, const PixelHit& b);

/// On a coarse grid, for each cell and axis, how strong an edge across that axis is there: up to 1.
struct EdgeMap {
    ivec2 size;
    std::vector<vec2> edges = std::vector<vec2>(size_t(size.x) * size.y, vec2{0});

    bool contains(ivec2 cell, int margin) const {
        return std::min(cell.x, cell.y) >= margin && cell.x < size.x - margin && cell.y < size.y - margin;
    }
    size_t indexOf(ivec2 cell) const { return size_t(cell.y) * size.x + cell.x; }
    void forEachCell(int margin, const auto& visit) const {
        for (int y = margin; y < size.y - margin; ++y)
            for (int x = margin; x < size.x - margin; ++x) visit(ivec2{x, y});
    }
};

/// Tells whether pictures are from their shots' cameras. A black, flat or noisy one says nothing of that, and passes.
class CameraMatch {
public:
    /// Says whether the picture's edges are where the camera sees the level's. Throws InputError if it is plain what is
    /// wrong with it. `hits` are by its pixels.
    bool admit(const PosedLevel& posed, const Shot& shot, const ShotPicture& picture, std::span<const PixelHit> hits);
    /// After all pictures: the names of those that were not admitted. Throws InputError if one is another shot's, or if
    /// they are too many for odd light to explain.
    std::vector<std::string> doubtfulShots() const;

private:
    struct Entry {
        std::string name;
        std::filesystem::path file;
        EdgeMap drawn, expected;
        bool isTelling = false;  ///< it has light and edges enough to be doubted
        bool isDoubtful = false;
    };
    std::vector<Entry> entries_;
};

}  // namespace lt
