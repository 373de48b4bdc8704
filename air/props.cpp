#include "air/props.h"

#include <map>

#include "base/parallel.h"

namespace lt {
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
    explicit PropFinder(const Geometry& geometry)
        : geometry_{geometry}, caster_{*geometry.caster}, boxes_(geometry.scene->instances.size()) {
        for (const Surface& surface : geometry.surfaces) boxes_[surface.instance].add(surface.triangle.bounds());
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
        for (auto [s, last] = geometry_.surfacesOf(InstanceId(instance)); s < last; ++s)
            if (const Surface& surface = geometry_.surfaces[s];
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
        const Hit above = caster_.trace(top, {0, 1, 0});
        if (above.kind == Hit::Kind::Sky) return false;
        if (!above.isBack() && above.distance > kMinFreeSpace) return canBeCrossed(top);
        const uint other = geometry_.surfaceOf(above.facet).instance;
        return depth < kMaxStack && other != instance && sizeInPlan(boxes_[other]) < kMaxPostSize &&
               boxes_[other].size().y > kMinFreeSpace && isFreeAbove(other, depth + 1);
    }

    /// Whether the air over it comes down on two opposite sides. That over a wall's top is the next storey's.
    bool canBeCrossed(vec3 top) const {
        constexpr int kDirections = 8;
        constexpr float kMinDrop = 0.35f;  // more than a floor's step
        const vec3 over = top + vec3{0, kMinFreeSpace / 2, 0};
        const auto drops = [&](vec3 side) {
            const float free = caster_.trace(over, side).distance;
            return std::ranges::any_of(std::array{0.4f, 0.8f, 1.3f, kMaxPropSize / 2 + 0.1f}, [&](float out) {
                return out < free &&
                       caster_.trace(over + side * out, {0, -1, 0}).distance > kMinDrop + kMinFreeSpace / 2;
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
            if (caster_.isBlocked(around(i), normalize(step), length(step))) return false;
        }
        return !geometry_.solids->contains(around(0));
    }

    const Geometry& geometry_;
    const RayCaster& caster_;
    std::vector<Box> boxes_;
};

BoxTree treeOfPanes(std::span<const Surface> surfaces) {
    constexpr float kPutty = 0.005f;
    return BoxTree{parallelCollect<Box>(surfaces.size(), 1 << 16, [&](size_t s, std::vector<Box>& boxes) {
        if (surfaces[s].kind == kPane) boxes.push_back(surfaces[s].triangle.bounds().grown(kPutty));
    })};
}

/// Among one instance's surfaces. What holds a pane is no detail, however fine: the air would lead round the glass, and
/// its window would get no portal.
void markDetail(std::span<const Surface> surfaces, const BoxTree& panes, Standing* standings) {
    constexpr size_t kMinTriangles = 40;
    constexpr float kMaxMeanArea = 0.002f;
    constexpr float kMaxRodArea = 1;  // however long it is, it is no wall
    struct Size {
        Box bounds;
        float area = 0;
        size_t triangles = 0;
    };
    std::map<SurfaceId, Size> pieces;
    for (const Surface& surface : surfaces) {
        if (surface.kind != kSolid) continue;
        Size& piece = pieces[surface.piece];
        piece.bounds.add(surface.triangle.bounds());
        piece.area += surface.triangle.area();
        ++piece.triangles;
    }
    std::erase_if(pieces, [&](const auto& piece) {
        const auto& [bounds, area, triangles] = piece.second;
        const bool isSmall = length(bounds.size()) <= kMaxDetailSize || area < kMaxRodArea;
        return !isSmall || triangles < kMinTriangles || area > kMaxMeanArea * float(triangles) || panes.any(bounds);
    });
    for (size_t s = 0; s < surfaces.size(); ++s)
        if (surfaces[s].kind == kSolid && pieces.contains(surfaces[s].piece)) standings[s] = Standing::Detail;
}

}  // namespace

std::vector<Standing> findProps(const Geometry& geometry) {
    const PropFinder finder{geometry};
    const BoxTree panes = treeOfPanes(geometry.surfaces);
    std::vector<Standing> standings(geometry.surfaces.size());
    parallelFor(geometry.scene->instances.size(), [&](size_t i) {
        const auto [first, last] = geometry.surfacesOf(InstanceId(i));
        if (finder.isProp(uint(i))) std::fill_n(standings.data() + first, last - first, Standing::Prop);
        markDetail(std::span{geometry.surfaces}.subspan(first, last - first), panes, standings.data() + first);
    });
    return standings;
}

}  // namespace lt
