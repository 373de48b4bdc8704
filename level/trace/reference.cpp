#include "level/trace/reference.h"

namespace lt {

void Estimate::add(double value) {
    add({value, value * value, 1});
}

void Estimate::add(const Estimate& other) {
    sum += other.sum;
    squares += other.squares;
    paths += other.paths;
}

double Estimate::standardError() const {
    return paths > 1 ? std::sqrt(std::max(squares / paths - mean() * mean(), 0.0) / (paths - 1)) : 0;
}

Reference::Reference(const Level& level, const Tracer& tracer, ReferenceKind kind, const BakeSettings& settings)
    : tracer_{tracer}, kind_{kind}, settings_{settings}, openings_(level.areas->names().size()) {
    constexpr size_t kMaxOpenings = 24;  // each costs every bounce a test
    for (const Portal& portal : level.areas->portals()) {
        for (const AreaId area : {portal.back, portal.front}) {
            std::vector<Opening>& openings = openings_[size_t(area)];
            if (area != AreaId::Exterior && portal.passesLight() && openings.size() < kMaxOpenings)
                openings.push_back({portal.toWorld({0, 0, portal.middle()}), portal.axes, vec2{portal.halfSize}});
        }
    }
}

// A dark room's light comes through its portals, so some paths are aimed at them. The weight is that of the mixture
// of both ways to pick a direction, which keeps the estimate unbiased whatever the portals really let through.
Reference::Bounce Reference::scatter(vec3 point, vec3 normal, AreaId area, Random& random) const {
    const std::vector<Opening>& openings = openings_[size_t(area)];
    const float aimed = openings.empty() ? 0 : 0.25f;
    const vec2 u{random.unit(), random.unit()};
    vec3 direction;
    if (random.unit() < aimed) {
        const Opening& opening = openings[random.bits() % openings.size()];
        const vec3 offset = opening.centre + opening.axes * vec3{(2.0f * u - 1.0f) * opening.halfSize, 0} - point;
        if (!(length(offset) > 1e-6f)) return {normal, 0};
        direction = normalize(offset);
    } else {
        const float angle = 2 * kPi * u.y;
        direction =
            frameAround(normal) * vec3{std::sqrt(u.x) * vec2{std::cos(angle), std::sin(angle)}, std::sqrt(1 - u.x)};
    }
    const float cosineDensity = dot(direction, normal) / kPi;
    if (cosineDensity <= 0) return {normal, 0};

    float density = (1 - aimed) * cosineDensity;
    for (const Opening& opening : openings) {
        const vec3 from = (point - opening.centre) * opening.axes;
        const vec3 along = direction * opening.axes;
        const float t = -from.z / along.z;
        if (t > 0 && all(lessThanEqual(abs(vec2{from + along * t}), opening.halfSize * 1.0001f)))
            density += aimed / float(openings.size()) * t * t /
                       (4 * opening.halfSize.x * opening.halfSize.y * std::abs(along.z));
    }
    return {direction, cosineDensity / density};
}

std::optional<Reference::Step> Reference::step(vec3 from, vec3 normal, AreaId area, Random& random) const {
    const Bounce bounce = scatter(from, normal, area, random);
    if (bounce.weight == 0) return {};
    const Hit hit = tracer_.trace(from, bounce.direction, random.bits());
    // Hidden space is a notion of areas, so the physical reference lets light bounce there.
    const bool passes = kind_ == ReferenceKind::Physical
                            ? !hit.isBack()
                            : givesLight(hit.end()) && tracer_.hasRoute(from, bounce.direction, area, hit);
    if (!passes) return {};
    return Step{hit, bounce.direction, bounce.weight};
}

float Reference::tracePath(vec3 point, vec3 normal, AreaId area, Random& random, std::set<PortalId>* portals) const {
    float carried = 1;
    float reflected = 1;  // the product of the albedos, over the chances of surviving so far
    for (int bounces = maxBouncesOf(settings_);; --bounces) {
        const vec3 from = point + normal * kLift;
        const std::optional<Step> next = step(from, normal, area, random);
        if (!next) return 0;
        const Hit& hit = next->hit;
        if (portals && hit.place.area != area)
            for (const PortalId portal : tracer_.portalsAlong(from, next->direction, hit.distance))
                portals->insert(portal);
        carried *= next->weight;
        if (hit.kind == Hit::Kind::Sky)
            return carried * reflected * skyBrightness(next->direction.y, settings_.belowHorizon);

        reflected = surfaceBrightness(hit.albedo, settings_.maxAlbedo, reflected);
        if (bounces == 0 || random.unit() * kRoulette >= reflected) return 0;
        reflected = std::max(reflected, kRoulette);
        point = hit.point;
        normal = hit.normal;
        area = hit.place.area;
    }
}

Estimate Reference::estimate(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const {
    Random random{uint(settings_.seed), stream};
    Estimate estimate;
    for (int i = 0; i < paths; ++i) estimate.add(tracePath(point, normal, area, random));
    return estimate;
}

std::map<PortalId, float> Reference::portalFractions(vec3 point, vec3 normal, AreaId area, int paths) const {
    Random random{uint(settings_.seed)};
    std::map<PortalId, float> fractions;
    float total = 0;
    for (int i = 0; i < paths; ++i) {
        std::set<PortalId> portals;
        const float light = tracePath(point, normal, area, random, &portals);
        if (light <= 0) continue;
        total += light;
        for (const PortalId portal : portals) fractions[portal] += light;
    }
    for (auto& [portal, fraction] : fractions) fraction /= total;
    return fractions;
}

Estimate Reference::estimateInParallel(vec3 point, vec3 normal, AreaId area, int paths, uint stream) const {
    return sumInBlocks(paths, stream, [&](int some, uint own) { return estimate(point, normal, area, some, own); });
}

}  // namespace lt
