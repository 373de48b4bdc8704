#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "geometry/geometry.h"

namespace lt {

/// Finds where walls cross the rows of a block of 16 x 16 x 16 points, by rasterising them along each axis. Positions
/// are in steps between points, from the block's first. A row runs on for one step past its last point.
class BrickRows {
public:
    static constexpr int kSide = 16;

    /// Only the rows that pass through the points from `first` to `last` are searched.
    BrickRows(ivec3 first, ivec3 last) : first_{first}, last_{last} {}

    struct Crossing {
        int axis;
        int row;  ///< the point's place along the next axis, plus kSide times that along the one after
        float at;
        bool isBack;  ///< as it is seen along the axis

        vec3 position() const;
    };
    /// No row slips between two triangles that share an edge.
    void forEachCrossing(const Triangle& triangle, const auto& visit) const {
        const Box bounds = triangle.bounds();
        if (!bounds.overlaps({first_, last_ + 1})) return;
        const ivec3 low = ceil(max(bounds.min, vec3{first_}));
        const ivec3 high = floor(min(bounds.max, vec3{last_}));
        for (int axis = 0; axis < 3; ++axis) {
            const int u = (axis + 1) % 3;
            const int v = (axis + 2) % 3;
            for (int y = low[v]; y <= high[v]; ++y) {
                for (int x = low[u]; x <= high[u]; ++x) {
                    const dvec3 across = dvec3{triangle[0][u], triangle[1][u], triangle[2][u]} - double(x);
                    const dvec3 up = dvec3{triangle[0][v], triangle[1][v], triangle[2][v]} - double(y);
                    const dvec3 weights = cross(across, up);  // two triangles give their edge opposite values
                    const double sum = weights.x + weights.y + weights.z;
                    if (weights.x * sum < 0 || weights.y * sum < 0 || weights.z * sum < 0 || sum == 0) continue;
                    const auto at =
                        float(dot(weights, dvec3{triangle[0][axis], triangle[1][axis], triangle[2][axis]}) / sum);
                    if (at >= 0 && at < kSide) visit(Crossing{axis, x + kSide * y, at, sum > 0});
                }
            }
        }
    }

    /// The points before and after it do not see each other.
    void block(const Crossing& crossing) { rows_[crossing.axis][crossing.row].blocked |= 1 << int(crossing.at); }
    /// The same for a surface. The points that see a closed solid's back are inside it.
    void addSurface(const Crossing& crossing, bool isClosedSolid);

    /// A bit for each point of one cell of 4 x 4 x 4, as a brick has one for each cell.
    struct CellBits {
        uint64_t inSolid = 0;
        std::array<uint64_t, 3> blocked{};  ///< those that do not see the next along each axis
    };
    CellBits bitsOf(ivec3 cell) const;

private:
    /// A bit for the step after each point.
    struct Row {
        uint16_t blocked = 0;
        uint16_t surfaces = 0;
        uint16_t solidBacks = 0;  ///< where the step's nearest surface is one
    };
    static constexpr size_t kRows = size_t{kSide} * kSide;

    ivec3 first_;
    ivec3 last_;
    std::array<std::array<Row, kRows>, 3> rows_{};
    std::array<std::array<std::array<float, kSide>, kRows>, 3> nearest_;  ///< only set in the steps that have surfaces
};

}  // namespace lt
