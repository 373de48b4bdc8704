#include "bake/cells/cell_sites.h"

#include <algorithm>

namespace lt {
namespace {

constexpr uint kAllThirds = (1u << 27) - 1;
constexpr float kDoubt = 1.1f * kGrowth;  ///< further than this from a volume's faces, no surface has a say

/// The drawn volumes, the portals and the air in one cell. Its thirds are too coarse for fences to matter.
class CellClaims {
public:
    void gather(const Level& level, const CellSite& site, const GridFrame& frame) {
        const AreaMap& map = *level.areas;
        air_ = level.air.get();
        area_ = AreaId(site.area);
        const vec3 reach = frame.cellReach();
        const Box around{site.centre - reach, site.centre + reach};
        const float radius = 0.87f * site.size;
        portals_.clear();
        parts_.clear();
        crossed_ = false;
        map.portalTree().forEach(around, [&](uint i) { portals_.push_back(&map.portals()[i]); });
        map.partTree().forEach(around, [&](uint i) {
            if (map.parts()[i].isHandle) return;
            const float height = map.parts()[i].shape.nearestFace(site.centre).height;
            if (height < radius + kDoubt) parts_.push_back(&map.parts()[i]);
            crossed_ |= std::abs(height) < radius + kDoubt;
        });
        // A solid is anyone's, as no sample counts in it.
        hasOwn_ = parts_.empty() && air_->any(around, [&](int number) { return number == int(area_); });
        crossed_ |=
            hasOwn_ && air_->any(around, [&](int number) { return number != int(area_) && number != kSolidAir; });
        branch_ = hasBorder() ? air_->branchOver({site.centre - 0.7f * reach, site.centre + 0.7f * reach}) : air_->root;
    }

    bool hasBorder() const { return crossed_ || !portals_.empty(); }

    /// For a cell with no border.
    bool isAllOwn(vec3 centre) const { return parts_.empty() ? hasOwn_ : isOwn(centre); }

    bool isOwn(vec3 point) const {
        for (const Portal* portal : portals_) {
            if (!portal->joinsAreas() || !portal->contains(point)) continue;
            if (!portal->isInferred || airAt(point) == int(portal->back) || airAt(point) == int(portal->front))
                return (portal->toLocal(point).z > portal->middle() ? portal->front : portal->back) == area_;
        }
        const AreaPart* holder = nullptr;
        std::pair best{kDoubt, 0.0f};  // the smallest volume that holds it, or else the nearest
        for (const AreaPart* part : parts_) {
            const std::pair claim{std::max(part->shape.nearestFace(point).height, 0.0f), part->shape.volume()};
            if (claim < best) std::tie(best, holder) = std::pair{claim, part};
        }
        if (holder) return holder->area == area_;
        const int number = airAt(point);
        return number == int(area_) || (number == kSolidAir && hasOwn_);
    }

private:
    int airAt(vec3 point) const { return air_->numberAt(branch_, point); }

    AreaId area_ = AreaId::Exterior;
    std::vector<const Portal*> portals_;
    std::vector<const AreaPart*> parts_;
    const PlaneTree* air_ = nullptr;
    int branch_ = 0;  ///< of that tree, which holds all the thirds' centres
    bool hasOwn_ = false;
    bool crossed_ = false;
};

}  // namespace

uint findOwnAir(const Level& level, const CellSite& site, const GridFrame& frame) {
    thread_local CellClaims claims;
    claims.gather(level, site, frame);
    if (!claims.hasBorder()) return claims.isAllOwn(site.centre) ? kOneArea | kAllThirds : kOneArea;
    uint mask = 0;
    for (int i = 0; i < 27; ++i) {
        const ivec3 third{i % 3, i / 3 % 3, i / 9};
        if (claims.isOwn(site.centre + frame.axes * vec3{third - 1} * (site.size / 3))) mask |= 1u << i;
    }
    return mask;
}

Ground::Ground(const Level& level, const Tracer& tracer, const GridFrame& frame, ivec3 corner) {
    for (int z = 0; z < kSide; ++z) {
        for (int x = z % 2; x < kSide; x += 2) {
            vec3 below = frame.toWorld(vec3{corner} + vec3{x - 1, 0, z - 1} / 2.0f);
            below.y = level.bounds.min.y - 1;
            const Hit hit = tracer.trace(below, {0, 1, 0});
            heights_[z][x] = hit.kind != Hit::Kind::Sky && hit.normal.y < -0.5f ? hit.point.y : kNoGround;
        }
    }
}

float Ground::heightIn(ivec3 cell, const CellSite& site) const {
    float ground = kNoGround;
    for (const ivec2 offset : {ivec2{0}, ivec2{-1, -1}, ivec2{1, -1}, ivec2{-1, 1}, ivec2{1, 1}}) {
        const ivec2 at = ivec2{cell.x, cell.z} % kLsaoBrickSide * 2 + 1 + offset;
        if (const float height = heights_[at.y][at.x];
            std::abs(height - site.centre.y) < (offset == ivec2{0} ? 1.0f : 1.5f) * site.size)
            ground = std::max(ground, height);
    }
    return ground;
}

}  // namespace lt
