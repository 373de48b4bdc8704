#include "bake/cells/open_ground.h"

#include <unordered_map>

#include "base/parallel.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// Whatever is no steeper than this y of its normal is ground.
constexpr float kMinGroundRise = 0.8f;
/// In cells, how far from a thing the fine cells reach: twice its height, within these limits. At that distance a long
/// wall hides a twentieth of the sky.
constexpr vec2 kFineReach{8, 48};

/// Marks the squares of a level's plan that are near something.
class BusyPlan {
public:
    BusyPlan(const Box& bounds, float cellSize)
        : corner_{bounds.min.x, bounds.min.z},
          side_{sideFor(bounds, cellSize)},
          size_{squareAt(bounds.max) + 2},
          counts_(size_t(size_.x) * size_.y) {}

    static float sideFor(const Box& bounds, float cellSize) {
        return std::max(4 * cellSize, maxOf(bounds.size()) / kMaxSquares);
    }
    float side() const { return side_; }

    /// All marks come before finish(). Each costs the same, whatever its size.
    void mark(const Box& box) {
        const auto [first, last] = rangeOf(box);
        ++at(first), --at({last.x + 1, first.y}), --at({first.x, last.y + 1}), ++at(last + 1);
    }
    void finish() {
        sumUp();
        for (int& count : counts_) count = int(count > 0);
        sumUp();
    }

    /// The fraction of the squares under a box that are marked.
    float fractionIn(const Box& box) const {
        const auto [first, last] = rangeOf(box);
        const int marked = sumTo(last) - sumTo({first.x - 1, last.y}) - sumTo({last.x, first.y - 1}) + sumTo(first - 1);
        return float(marked) / float((last.x - first.x + 1) * (last.y - first.y + 1));
    }

private:
    static constexpr float kMaxSquares = 2048;

    ivec2 squareAt(vec3 point) const { return floor((vec2{point.x, point.z} - corner_) / side_); }
    std::pair<ivec2, ivec2> rangeOf(const Box& box) const {
        return {clamp(squareAt(box.min), ivec2{0}, size_ - 2), clamp(squareAt(box.max), ivec2{0}, size_ - 2)};
    }
    int& at(ivec2 square) { return counts_[size_t(square.y) * size_.x + square.x]; }
    int sumTo(ivec2 square) const {
        return std::min(square.x, square.y) < 0 ? 0 : counts_[size_t(square.y) * size_.x + square.x];
    }
    /// Makes a summed-area table.
    void sumUp() {
        for (int y = 0; y < size_.y; ++y)
            for (int x = 0; x < size_.x; ++x)
                at({x, y}) += sumTo({x - 1, y}) + sumTo({x, y - 1}) - sumTo({x - 1, y - 1});
    }

    vec2 corner_;
    float side_;
    ivec2 size_;
    std::vector<int> counts_;
};

/// How high a patch stands over the ground; nothing for the ground itself, with its underside and its rim.
std::optional<float> heightOf(const Triangle& patch, const Tracer& tracer) {
    constexpr float kMaxRim = 2.5f;
    const vec3 normal = patch.normal();
    if (normal.y > kMinGroundRise) return {};
    const Box bounds = patch.bounds();
    const Hit below = tracer.trace(patch.centre() + normal * kGrowth, {0, -1, 0});
    if (below.kind != Hit::Kind::Sky) return bounds.max.y - below.point.y;
    return normal.y > -kMinGroundRise && bounds.size().y > kMaxRim ? std::optional{bounds.size().y} : std::nullopt;
}

void addBusyParts(const Triangle& patch, const BusyPlan& plan, std::vector<Triangle>& parts) {
    const float busy = plan.fractionIn(patch.bounds());
    if (busy == 0 || !(patch.area() > 0)) return;
    if (busy == 1 || patch.edgeLength(patch.longestEdge()) < 2 * plan.side()) return parts.push_back(patch);
    for (const Triangle& half : patch.halves()) addBusyParts(half, plan, parts);
}

}  // namespace

OpenGround::OpenGround(std::span<const Triangle> patches, const Geometry& geometry, float cellSize)
    : cellSize_{cellSize} {
    constexpr double kMinGroundCells = 64 * 64;
    constexpr float kMinCellsAcross = 24;  // six coarse cells
    double ground = 0;
    for (const Triangle& patch : patches) ground += std::max(patch.doubleAreaNormal().y, 0.0f) / 2;
    if (ground < kMinGroundCells * cellSize * cellSize) return;

    isLarge_.resize(geometry.surfaces.size());
    std::unordered_map<uint, Box> pieces;
    for (const Surface& surface : geometry.surfaces)
        if (surface.triangle.doubleAreaNormal().y > 0) pieces[surface.piece].add(surface.triangle.bounds());
    for (const auto& [piece, box] : pieces)
        isLarge_[piece] = std::min(box.size().x, box.size().z) > kMinCellsAcross * cellSize;
}

// It is a slope of a large piece, and lies open to the sky. Round the steep sides of things and of ravines, the light
// changes quickly.
bool OpenGround::isHill(const Triangle& patch, const Tracer& tracer) const {
    constexpr float kMinRise = 0.2f;
    constexpr int kRays = 8;
    const vec3 normal = patch.normal();
    if (normal.y < kMinRise) return false;
    const vec3 from = patch.centre() + normal * kLift;
    const Hit own = tracer.trace(from, -normal, 0, 2 * kLift);
    if (own.kind == Hit::Kind::Sky || !isLarge_[tracer.level().geometry->surfaceOf(own.facet).piece]) return false;
    Random random{seedAt(from)};
    int blocked = 0;
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = randomDirection(normal, random);
        blocked +=
            int(tracer.isBlocked(from, {direction.x, std::abs(direction.y), direction.z}, kFineReach.x * cellSize_));
    }
    return blocked <= kRays / 4;
}

float OpenGround::reach(const Level& level) const {
    // A busy square keeps the pieces that meet it, which are up to two squares long.
    return kFineReach.y * cellSize_ + 3 * BusyPlan::sideFor(level.bounds, cellSize_);
}

std::vector<Triangle> OpenGround::takenFrom(std::vector<Triangle> patches, const Level& level,
                                            const Tracer& tracer) const {
    constexpr size_t kBlock = 1024;
    if (isLarge_.empty()) return patches;
    const auto reachOf = [&](float height) {
        return std::clamp(2 * height, kFineReach.x * cellSize_, kFineReach.y * cellSize_);
    };
    BusyPlan plan{level.bounds, cellSize_};
    const auto addThing = [&](size_t i, std::vector<Box>& boxes) {
        const std::optional<float> height = heightOf(patches[i], tracer);
        if (!height) return;
        subdivide(patches[i], kFineReach.y * cellSize_, [&](const Triangle& piece) {
            if (!isHill(piece, tracer)) boxes.push_back(piece.bounds().grown(reachOf(*height)));
        });
    };
    for (const Box& box : parallelCollect<Box>(patches.size(), kBlock, addThing)) plan.mark(box);
    for (const Portal& portal : level.areas->portals()) plan.mark(portal.bounds().grown(reachOf(0)));
    plan.finish();
    return parallelCollect<Triangle>(
        patches.size(), kBlock, [&](size_t i, std::vector<Triangle>& parts) { addBusyParts(patches[i], plan, parts); });
}

}  // namespace lt
