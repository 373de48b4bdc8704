#include "bake/kept/light_change.h"

namespace lt {
namespace {

/// Of a portal to the exterior.
vec3 outwardOf(const Portal& portal) {
    return portal.axes[2] * (portal.back == AreaId::Exterior ? -1.0f : 1.0f);
}

vec3 outerEndOf(const Portal& portal) {
    return portal.centre + outwardOf(portal) * portal.halfSize.z;
}

}  // namespace

LightChange::LightChange(const AreaMap& map, const Bake& earlier, const MapChange& change,
                         std::span<const AreaId> newRooms, float brightness)
    : map_{map},
      earlier_{earlier},
      brightness_{brightness},
      isReached_(map.names().size()),
      portalsOf_(map.names().size()) {
    for (const Portal& portal : map.portals())
        for (const AreaId area : {portal.back, portal.front})
            if (portal.passesLight()) portalsOf_[size_t(area)].push_back(&portal);
    addChanges(change);
    for (const AreaId room : newRooms) addArea(room, brightness);
    spreadThroughExterior();
}

float LightChange::fractionAt(vec3 point, float radius, float ambient) const {
    float sum = 0;
    for (const Source& source : sources_) {
        const vec3 away = point - clamp(point, source.bounds.min - radius, source.bounds.max + radius);
        const float change = source.brightness * source.area / (kPi * dot(away, away) + source.area);
        sum += change / std::max(ambient, source.ambient);
    }
    return sum;
}

void LightChange::addChanges(const MapChange& change) {
    change.forEachChangedPart([&](const AreaPart& part, std::optional<AreaId> area) {
        const Box bounds = part.shape.bounds().grown(kGrowth);
        if (area) addArea(*area, brightness_);
        map_.partTree().forEach(bounds, [&](uint i) { addArea(map_.parts()[i].area, brightness_); });
        sources_.push_back({bounds, maxOf(bounds.size()) * bounds.size().y, brightness_,
                            earlier_.sampler().ambient({}, bounds.centre(), {0, 1, 0})});
    });
    change.forEachChangedPortal(change.portals, [&](const Portal& portal, const auto& ends) {
        for (const std::optional<AreaId> area : ends)
            if (area) addArea(*area, brightness_);
        if (std::min(portal.back, portal.front) == AreaId::Exterior) addOpening(portal, brightness_);
    });
}

void LightChange::addArea(AreaId first, float brightness) {
    for (std::vector<AreaId> open{first}; !open.empty();) {
        const AreaId area = open.back();
        open.pop_back();
        if (area == AreaId::Exterior || reaches(area)) continue;
        isReached_[size_t(area)] = true;
        for (const Portal* portal : portalsOf_[size_t(area)]) {
            open.push_back(portal->back == area ? portal->front : portal->back);
            if (open.back() == AreaId::Exterior) addOpening(*portal, brightness);
        }
    }
}

void LightChange::addOpening(const Portal& portal, float brightness) {
    sources_.push_back({portal.bounds(), 4 * portal.halfSize.x * portal.halfSize.y, brightness, ambientBefore(portal)});
}

// As in a cave that has no area, and that a room lights.
void LightChange::spreadThroughExterior() {
    constexpr float kNegligibleAtPortal = 0.05f;
    for (size_t known = 0; known < sources_.size();) {
        known = sources_.size();
        for (const Portal* portal : portalsOf_[0]) {
            if (fractionAt(outerEndOf(*portal), 0, kDarkest) <= kNegligibleAtPortal) continue;
            const float ambient = ambientBefore(*portal);
            if (const float fraction = fractionAt(outerEndOf(*portal), 0, ambient); fraction > kNegligibleAtPortal)
                addArea(std::max(portal->back, portal->front), std::min(fraction * ambient, brightness_));
        }
    }
}

float LightChange::ambientBefore(const Portal& portal) const {
    return std::max(earlier_.sampler().ambient({}, outerEndOf(portal), outwardOf(portal)), kDarkest);
}

}  // namespace lt
