#include "infer/props.h"

#include <map>
#include "base/parallel.h"

namespace lt::infer {
namespace {

/// Across its plan, corner to corner: a double bed or a long table.
constexpr float kMaxPropSize = 3.5f;
/// What is under this size may be stacked, or stand from floor to ceiling.
constexpr float kMaxPostSize = 2.2f;
/// The air that a prop has over it. A piece of wall has the ceiling or another piece there.
constexpr float kMinFreeSpace = 0.25f;

float sizeInPlan(const Box& box) {
    return length(vec2{box.size().x, box.size().z});
}

class PropFinder {
public:
    PropFinder(const Level& level, const Tracer& tracer)
        : level_{level}, tracer_{tracer}, boxes_(level.scene->instances.size()) {
        for (const Surface& surface : level.surfaces) boxes_[surface.instance].add(surface.triangle.bounds());
    }

    bool isProp(uint instance) const {
        constexpr float kMinHeight = 0.4f;  // a flatter thing may be a tile of a floor
        const Box& box = boxes_[instance];
        if (isStairs(instance)) return true;
        if (box.empty() || sizeInPlan(box) > kMaxPropSize || box.size().y < kMinHeight) return false;
        return isFreeAbove(instance, 0) || (sizeInPlan(box) < kMaxPostSize && isFreeAround(box));
    }

private:
    /// A flight stands in its room as furniture does, so the narrowest air on the way up is the hole in the floor
    /// above. It has a run of level treads a step apart, and nothing over them but a handrail.
    bool isStairs(uint instance) const {
        constexpr float kMaxFlightSize = 8;
        constexpr float kMinTreadArea = 0.1f;
        constexpr vec2 kRisers{0.1f, 0.32f};
        constexpr int kMinSteps = 5;
        constexpr float kHandrail = 1.2f;
        const Box& box = boxes_[instance];
        if (box.empty() || sizeInPlan(box) > kMaxFlightSize) return false;
        std::map<long, float> areaByCentimetre;
        for (auto [s, last] = level_.surfacesOf(InstanceId(instance)); s < last; ++s)
            if (const Surface& surface = level_.surfaces[s];
                surface.stopsLight() && surface.triangle.normal().y > 0.99f)
                areaByCentimetre[std::lround(100 * surface.triangle.centre().y)] += surface.triangle.area();
        int steps = 0;
        float tread = -kInfinity;
        for (const auto& [centimetres, area] : areaByCentimetre) {
            const float height = float(centimetres) / 100;
            if (area < kMinTreadArea || height - tread < kRisers.x) continue;
            steps = height - tread < kRisers.y ? steps + 1 : 1;
            tread = height;
        }
        return steps >= kMinSteps && box.max.y < tread + kHandrail;
    }

    /// It has air over it, and then a ceiling; or it carries a small thing that has.
    bool isFreeAbove(uint instance, int depth) const {
        constexpr int kMaxStack = 3;
        const Box& box = boxes_[instance];
        const vec3 top{box.centre().x, box.max.y + kLift, box.centre().z};
        const Hit above = tracer_.trace(top, {0, 1, 0});
        if (above.kind == Hit::Kind::Sky) return false;
        if (!above.isBack() && above.distance > kMinFreeSpace) return canBeCrossed(top);
        const uint other = level_.surfaceOf(above.facet).instance;
        return depth < kMaxStack && other != instance && sizeInPlan(boxes_[other]) < kMaxPostSize &&
               boxes_[other].size().y > kMinFreeSpace && isFreeAbove(other, depth + 1);
    }

    /// Whether the air over it comes down on two opposite sides. That over a wall's top is the next storey's.
    bool canBeCrossed(vec3 top) const {
        constexpr int kDirections = 8;
        constexpr float kMinDrop = 0.35f;  // more than a floor's step
        const vec3 over = top + vec3{0, kMinFreeSpace / 2, 0};
        const auto drops = [&](vec3 side) {
            const float free = tracer_.trace(over, side).distance;
            return std::ranges::any_of(std::array{0.4f, 0.8f, 1.3f, kMaxPropSize / 2 + 0.1f}, [&](float out) {
                return out < free &&
                       tracer_.trace(over + side * out, {0, -1, 0}).distance > kMinDrop + kMinFreeSpace / 2;
            });
        };
        for (int i = 0; i < kDirections; ++i) {
            const vec3 side{std::cos(kPi * float(i) / kDirections), 0, std::sin(kPi * float(i) / kDirections)};
            if (drops(side) && drops(-side)) return true;
        }
        return false;
    }

    bool isFreeAround(const Box& box) const {
        constexpr int kRays = 16;
        const float radius = sizeInPlan(box) / 2 + kLift;
        const auto around = [&](int i) {
            const float angle = 2 * kPi * float(i) / kRays;
            return box.centre() + vec3{std::cos(angle), 0, std::sin(angle)} * (radius + 0.05f);
        };
        for (int i = 0; i < kRays; ++i) {  // one can walk round it
            const vec3 step = around(i + 1) - around(i);
            if (tracer_.isBlocked(around(i), normalize(step), length(step))) return false;
        }
        return tracer_.isAir(around(0));
    }

    const Level& level_;
    const Tracer& tracer_;
    std::vector<Box> boxes_;
};

}  // namespace

std::vector<uint8_t> findProps(const Level& level, const Tracer& tracer) {
    const PropFinder finder{level, tracer};
    std::vector<uint8_t> isProp(level.scene->instances.size());
    parallelFor(isProp.size(), [&](size_t i) { isProp[i] = finder.isProp(uint(i)); });
    return isProp;
}

}  // namespace lt::infer
