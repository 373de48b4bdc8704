#include "bake/cell_sites.h"

#include <algorithm>

namespace lt {
namespace {

constexpr uint kAllParts = (1u << 27) - 1;
constexpr float kDoubt = 1.1f * kGrowth;  ///< further than this from a volume's faces, no surface has a say

/// The volumes and portals that reach into one cell. Most of its points are placed by these alone.
class Surroundings {
public:
    void gather(const AreaMap& map, const CellSite& site, const mat3& axes) {
        map_ = &map;
        area_ = AreaId(site.area);
        const vec3 reach = (abs(axes[0]) + abs(axes[1]) + abs(axes[2])) * (site.size / 2);
        const Box around{site.centre - reach, site.centre + reach};
        const float radius = 0.87f * site.size;
        portals_.clear();
        parts_.clear();
        crossed_ = false;
        map.portalTree().forEach(around, [&](uint i) { portals_.push_back(&map.portals()[i]); });
        map.partTree().forEach(around, [&](uint i) {
            const float height = map.parts()[i].shape.nearestFace(site.centre).height;
            if (height < radius + kDoubt) parts_.push_back(&map.parts()[i]);
            crossed_ |= std::abs(height) < radius + kDoubt;
        });
    }

    bool hasBorder() const { return crossed_ || !portals_.empty(); }

    bool isOwn(vec3 point) const {
        const auto mayHold = [&](const Portal* portal) {
            return all(lessThanEqual(abs(portal->toLocal(point)), portal->halfSize + kLift));
        };
        if (std::ranges::any_of(portals_, mayHold)) return map_->placeAt(point).area == area_;
        bool ownNear = area_ == AreaId::Exterior;
        bool ownSure = ownNear;
        bool otherNear = false;
        for (const AreaPart* part : parts_) {
            const float height = part->shape.nearestFace(point).height;
            if (height > kDoubt) continue;
            if (height < -kDoubt && area_ == AreaId::Exterior) return false;
            (part->area == area_ ? ownNear : otherNear) = true;
            ownSure |= part->area == area_ && height < -kDoubt;
        }
        return ownNear && ((ownSure && !otherNear) || map_->placeAt(point).area == area_);
    }

private:
    const AreaMap* map_ = nullptr;
    AreaId area_ = AreaId::Exterior;
    std::vector<const Portal*> portals_;
    std::vector<const AreaPart*> parts_;
    bool crossed_ = false;
};

}  // namespace

uint findOwnAir(const AreaMap& map, const CellSite& site, const mat3& axes) {
    thread_local Surroundings surroundings;
    surroundings.gather(map, site, axes);
    if (!surroundings.hasBorder()) return surroundings.isOwn(site.centre) ? kAllOwnAir | kAllParts : kAllOwnAir;
    uint mask = 0;
    for (int i = 0; i < 27; ++i) {
        const ivec3 part{i % 3, i / 3 % 3, i / 9};
        if (surroundings.isOwn(site.centre + axes * vec3{part - 1} * (site.size / 3))) mask |= 1u << i;
    }
    return mask;
}

float findGround(const Tracer& tracer, const CellSite& site) {
    float ground = kNoGround;
    for (const vec2 offset : {vec2{0}, vec2{-0.5f, -0.5f}, vec2{0.5f, -0.5f}, vec2{-0.5f, 0.5f}, vec2{0.5f, 0.5f}}) {
        const vec3 below{site.centre.x + offset.x * site.size, tracer.level().bounds.min.y - 1,
                         site.centre.z + offset.y * site.size};
        const Sight sight = tracer.look(below, {0, 1, 0});
        const bool inReach = std::abs(sight.point.y - site.centre.y) < (offset == vec2{0} ? 1.0f : 1.5f) * site.size;
        if (sight.kind != Sight::Kind::Sky && sight.normal.y < -0.5f && inReach)
            ground = std::max(ground, sight.point.y);
    }
    return ground;
}

}  // namespace lt
