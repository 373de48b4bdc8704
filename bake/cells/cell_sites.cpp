#include "bake/cells/cell_sites.h"

#include <algorithm>

namespace lt {
namespace {

constexpr uint kAllParts = (1u << 27) - 1;
constexpr float kDoubt = 1.1f * kGrowth;  ///< further than this from a volume's faces, no surface has a say

/// The volumes and portals that reach into one cell. Its parts are too coarse for surfaces to matter, so these
/// alone place them.
class Surroundings {
public:
    void gather(const AreaMap& map, const CellSite& site, const mat3& axes) {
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
        for (const Portal* portal : portals_)
            if (portal->joinsAreas() && portal->contains(point))
                return (portal->toLocal(point).z > portal->middle() ? portal->front : portal->back) == area_;
        AreaId owner = AreaId::Exterior;
        std::pair best{kDoubt, 0.0f};  // the smallest volume that holds it, or else the nearest
        for (const AreaPart* part : parts_) {
            const std::pair claim{std::max(part->shape.nearestFace(point).height, 0.0f), part->shape.volume()};
            if (claim < best) std::tie(best, owner) = std::pair{claim, part->area};
        }
        return owner == area_;
    }

private:
    AreaId area_ = AreaId::Exterior;
    std::vector<const Portal*> portals_;
    std::vector<const AreaPart*> parts_;
    bool crossed_ = false;
};

}  // namespace

uint findOwnAir(const AreaMap& map, const CellSite& site, const mat3& axes) {
    thread_local Surroundings surroundings;
    surroundings.gather(map, site, axes);
    if (!surroundings.hasBorder()) return surroundings.isOwn(site.centre) ? kOneArea | kAllParts : kOneArea;
    uint mask = 0;
    for (int i = 0; i < 27; ++i) {
        const ivec3 part{i % 3, i / 3 % 3, i / 9};
        if (surroundings.isOwn(site.centre + axes * vec3{part - 1} * (site.size / 3))) mask |= 1u << i;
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
