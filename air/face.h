#pragma once

#include "geometry/geometry.h"

namespace lt {

/// A convex polygon in double precision, which needs no allocation. The map of the air clips tens of millions.
class Face {
public:
    Face() = default;
    explicit Face(std::span<const vec3> corners) {
        for (const vec3 corner : corners) add(corner);
    }
    Face(const Face& other) { *this = other; }
    Face& operator=(const Face& other) {
        if (this == &other) return *this;
        count_ = other.count_;
        std::copy_n(other.corners_.begin(), count_, corners_.begin());
        return *this;
    }
    ~Face() = default;

    std::span<const dvec3> corners() const { return {corners_.data(), count_}; }
    bool empty() const { return count_ < 3; }
    /// A corner too many is left out, which loses a sliver.
    void add(dvec3 corner) {
        if (count_ < corners_.size()) corners_[count_++] = corner;
    }

    dvec3 areaNormal() const {
        dvec3 sum{0};
        for (size_t i = 2; i < count_; ++i) sum += cross(corners_[i - 1] - corners_[0], corners_[i] - corners_[0]);
        return sum / 2.0;
    }
    double area() const { return length(areaNormal()); }

    /// Its centre of mass.
    dvec3 centre() const {
        dvec3 sum{0};
        double total = 1e-300;
        for (size_t i = 2; i < count_; ++i) {
            const dvec3 a = corners_[i - 1] - corners_[0];
            const dvec3 b = corners_[i] - corners_[0];
            const double weight = length(cross(a, b));
            sum += (a + b) * weight;
            total += 3 * weight;
        }
        return corners_[0] + sum / total;
    }

    /// About its least width.
    double width() const {
        double square = 1e-300;
        for (const dvec3& corner : corners())
            square = std::max(square, dot(corner - corners_[0], corner - corners_[0]));
        return area() / std::sqrt(square);
    }

    enum class Side { On, Above, Below, Both };

    /// Corners within `slack` of the plane are on it. Only for Both are the two halves written.
    Side split(const dvec4& plane, double slack, Face& above, Face& below) const {
        std::array<double, kMaxCorners> heights;
        bool isAbove = false;
        bool isBelow = false;
        for (size_t i = 0; i < count_; ++i) {
            heights[i] = dot(dvec3{plane}, corners_[i]) + plane.w;
            isAbove |= heights[i] > slack;
            isBelow |= heights[i] < -slack;
        }
        if (!isAbove || !isBelow) return isAbove ? Side::Above : isBelow ? Side::Below : Side::On;
        above.count_ = below.count_ = 0;
        for (size_t i = 0; i < count_; ++i) {
            const size_t next = i + 1 == count_ ? 0 : i + 1;
            if (heights[i] >= 0) above.add(corners_[i]);
            if (heights[i] <= 0) below.add(corners_[i]);
            if (heights[i] * heights[next] >= 0) continue;
            const dvec3 point = mix(corners_[i], corners_[next], heights[i] / (heights[i] - heights[next]));
            above.add(point);
            below.add(point);
        }
        return Side::Both;
    }

    /// Keeps what is above the plane, and says whether there is any.
    bool clip(const dvec4& plane, double slack) {
        Face above;
        Face below;
        const Side side = split(plane, slack, above, below);
        if (side == Side::Both) *this = above;
        if (side == Side::Below) count_ = 0;
        return !empty();
    }

private:
    static constexpr size_t kMaxCorners = 16;

    std::array<dvec3, kMaxCorners> corners_;
    size_t count_ = 0;
};

}  // namespace lt
