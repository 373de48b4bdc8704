#include "level/trace/reference.h"

#include "level/trace/pane_hits.h"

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
    : tracer_{tracer}, kind_{kind}, settings_{settings}, aims_{*level.areas} {}

// The weight is that of the mixture of both ways to pick a direction, which keeps the estimate unbiased whatever the
// portals really let through.
Reference::Bounce Reference::scatter(vec3 point, vec3 normal, AreaId area, Random& random) const {
    const float aimed = aims_.has(area) ? 0.25f : 0;
    const vec2 u{random.unit(), random.unit()};
    vec3 direction;
    if (random.unit() < aimed) {
        direction = aims_.pick(area, point, {u, random.unit()}).value_or(-normal);
    } else {
        const float angle = 2 * kPi * u.y;
        direction =
            frameAround(normal) * vec3{std::sqrt(u.x) * vec2{std::cos(angle), std::sin(angle)}, std::sqrt(1 - u.x)};
    }
    const float cosineDensity = dot(direction, normal) / kPi;
    if (cosineDensity <= 0) return {normal, 0};

    return {direction, cosineDensity / glm::mix(cosineDensity, aims_.density(area, point, direction), aimed)};
}

std::optional<Reference::Step> Reference::step(vec3 from, vec3 normal, AreaId area, Random& random) const {
    const Bounce bounce = scatter(from, normal, area, random);
    if (bounce.weight == 0) return {};
    const vec3 direction = bounce.direction;
    const Hit end = tracer_.trace(from, direction, random.bits());
    const PanesAlong panes = tracePanes(tracer_.level(), from, direction, end.distance);

    // The path goes on from the ray's end or from one of the panes before it, by how much light each may give.
    const Hit* chosen = &end;
    vec4 filter = panes.filter;
    float importance = maxOf(vec3{filter});
    float total = importance;
    for (const PaneHit& pane : panes.hits) {
        const vec3 color = SideCodes::facetColor(tracer_.level().geometry->facetColors[pane.hit.facet]);
        const float own = maxOf(vec3{pane.filter}) * maxOf(color);
        total += own;
        if (random.unit() * total >= own) continue;
        chosen = &pane.hit;
        filter = pane.filter;
        importance = own;
    }
    if (importance > 0) filter *= total / importance;

    const Hit& hit = *chosen;
    // Hidden space is a notion of areas, so the physical reference lets light bounce there.
    const bool passes = kind_ == ReferenceKind::Physical
                            ? !hit.isBack()
                            : givesLight(hit.end()) && tracer_.hasRoute(from, direction, area, hit);
    const float weight =
        passes ? bounce.weight * tracer_.throughDoors(from, direction, hit.distance, area, hit.place.area) : 0;
    if (weight == 0) return {};
    return Step{hit, direction, weight, filter};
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
        carried *= next->weight * next->filter.w;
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
