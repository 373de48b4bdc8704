#include "level/trace/tracer.h"

#include <algorithm>

#include "base/error.h"
#include "base/random.h"
#include "level/trace/embree.h"
#include "level/trace/light_rule.h"

namespace lt {
namespace {

constexpr uint kFrontsOnly = 1;  ///< in a ray's id, whose other bits are its random number

/// Facets of one Embree geometry.
struct FacetList {
    const Facet* all;
    std::vector<uint> chosen;

    const Facet& operator[](uint primitive) const { return all[chosen[primitive]]; }
};

struct Crossing {
    float distance;
    uint portal;

    auto operator<=>(const Crossing&) const = default;
};

thread_local std::vector<Crossing> crossings;

bool seesFront(const RTCRay& ray, const RTCHit& hit) {
    return ray.dir_x * hit.Ng_x + ray.dir_y * hit.Ng_y + ray.dir_z * hit.Ng_z < 0;
}

void filterSurface(const RTCFilterFunctionNArguments* arguments) {
    for (uint i = 0; i < arguments->N; ++i) {
        if (arguments->valid[i] == 0) continue;
        const uint id = RTCRayN_id(arguments->ray, arguments->N, i);
        const RTCHit hit = rtcGetHitFromHitN(arguments->hit, arguments->N, i);
        const Facet& facet = (*static_cast<const FacetList*>(arguments->geometryUserPtr))[hit.primID];
        const bool unwantedBack = (id & kFrontsOnly) != 0 && SideCodes::facetKind(facet.look) != kSheet &&
                                  !seesFront(rtcGetRayFromRayN(arguments->ray, arguments->N, i), hit);
        if (unwantedBack || !SideCodes::facetStops(facet.look, hashBits((id >> 1) + hashBits(hit.primID))))
            arguments->valid[i] = 0;
    }
}

// Portals are traced with single rays, and a packet of one has the layout of a plain ray and hit.
void collectCrossing(const RTCFilterFunctionNArguments* arguments) {
    const auto& faces = *static_cast<const FacetList*>(arguments->geometryUserPtr);
    crossings.push_back({reinterpret_cast<const RTCRay*>(arguments->ray)->tfar,
                         faces[reinterpret_cast<const RTCHit*>(arguments->hit)->primID].back});
    arguments->valid[0] = 0;
}

RTCRayHit trace(RTCScene scene, vec3 from, vec3 direction, float near, float far, uint id) {
    RTCRayHit query;
    query.ray = {from.x, from.y, from.z, near, direction.x, direction.y, direction.z, 0, far, ~0u, id, 0};
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    intersect(scene, query);
    return query;
}

}  // namespace

struct Tracer::Scenes {
    RTCDevice device = rtcNewDevice(nullptr);
    /// With AVX-512, packets are faster than single rays; without it, half as fast.
    bool hasWidePackets =
        device != nullptr && rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
    RTCScene surfaces = nullptr;
    RTCScene portals = nullptr;
    std::array<FacetList, 2> facets;  ///< by geometry: plain ones, and those that need the filter
    FacetList portalFaces;

    Scenes() = default;
    Scenes(const Scenes&) = delete;
    Scenes& operator=(const Scenes&) = delete;
    ~Scenes() {
        if (surfaces) rtcReleaseScene(surfaces);
        if (portals) rtcReleaseScene(portals);
        if (device) rtcReleaseDevice(device);
    }

    Sight sightOf(const Level& level, RTCRayHit query) const;

    void check() const {
        if (!device || rtcGetDeviceError(device) != RTC_ERROR_NONE)
            throw MachineError{"Embree could not hold the level: out of memory, or an unsupported CPU"};
    }

    void attach(RTCScene scene, uint id, FacetList& list, RTCFilterFunctionN filter) const {
        if (list.chosen.empty()) return;
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        const size_t count = list.chosen.size();
        auto* corners = static_cast<Triangle*>(
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3), 3 * count));
        auto* indices = static_cast<uvec3*>(
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(uvec3), count));
        rtcAttachGeometryByID(scene, geometry, id);
        rtcReleaseGeometry(geometry);
        check();
        for (uint i = 0; i < count; ++i) {
            corners[i] = triangleOf(list[i]);
            indices[i] = uvec3{0, 1, 2} + 3 * i;
        }
        rtcSetGeometryUserData(geometry, &list);
        rtcSetGeometryIntersectFilterFunction(geometry, filter);
        rtcCommitGeometry(geometry);
    }
};

Sight Tracer::Scenes::sightOf(const Level& level, RTCRayHit query) const {
    const vec3 from{query.ray.org_x, query.ray.org_y, query.ray.org_z};
    const vec3 direction{query.ray.dir_x, query.ray.dir_y, query.ray.dir_z};
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
    const auto facetOf = [&](const RTCHit& hit) { return facets[hit.geomID].chosen[hit.primID]; };
    const auto kindOf = [&](const RTCHit& hit) { return SideCodes::facetKind(level.facets[facetOf(hit)].look); };

    // Two one-sided faces back to back are a two-sided sheet, and Embree may have given us either.
    if (kindOf(query.hit) == kOneSided && !seesFront(query.ray, query.hit)) {
        const float slack = 0.001f + 1e-5f * query.ray.tfar;
        const RTCRayHit twin = trace(surfaces, from, direction, std::max(query.ray.tfar - slack, 0.0f),
                                     query.ray.tfar + slack, query.ray.id | kFrontsOnly);
        if (twin.hit.geomID != RTC_INVALID_GEOMETRY_ID && (seesFront(twin.ray, twin.hit) || kindOf(twin.hit) == kSheet))
            query = twin;
    }

    const uint index = facetOf(query.hit);
    const Facet& facet = level.facets[index];
    const bool front = seesFront(query.ray, query.hit);
    const vec3 normal = normalize(dvec3{query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z});
    Sight sight{.kind = Sight::Kind::Front,
                .distance = query.ray.tfar,
                .point = facet.a + (facet.b - facet.a) * query.hit.u + (facet.c - facet.a) * query.hit.v,
                .normal = front ? normal : -normal,
                .facet = index};
    if (const uint kind = SideCodes::facetKind(facet.look); !front && kind != kSheet) {
        sight.kind = kind == kSolid ? Sight::Kind::SolidBack : Sight::Kind::OpenBack;
        return sight;
    }
    const std::optional<Place> place = level.placeAt(front ? facet.front : facet.back, sight.point);
    if (!place) sight.kind = Sight::Kind::Hidden;
    sight.place = place.value_or(Place{});
    sight.albedo = SideCodes::facetAlbedo(facet.look);
    return sight;
}

Tracer::Tracer(Level resolved) : level_{std::move(resolved)}, scenes_{std::make_unique<Scenes>()} {
    const Level& level = level_;
    Scenes& s = *scenes_;
    s.check();
    s.facets[0].all = s.facets[1].all = level.facets.data();
    for (uint i = 0; i < level.facets.size(); ++i) {
        const uint look = level.facets[i].look;
        s.facets[SideCodes::facetKind(look) == kOneSided || !SideCodes::facetStops(look, 254)].chosen.push_back(i);
    }
    s.portalFaces.all = level.portalFaces.data();
    for (uint i = 0; i < level.portalFaces.size(); ++i) s.portalFaces.chosen.push_back(i);

    s.surfaces = rtcNewScene(s.device);
    s.portals = rtcNewScene(s.device);
    s.attach(s.surfaces, 0, s.facets[0], nullptr);
    s.attach(s.surfaces, 1, s.facets[1], filterSurface);
    s.attach(s.portals, 0, s.portalFaces, collectCrossing);
    for (RTCScene scene : {s.surfaces, s.portals}) {
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);  // no line may slip between two triangles of a wall
        rtcCommitScene(scene);
    }
    s.check();
}

Tracer::~Tracer() = default;
Tracer::Tracer(Tracer&&) noexcept = default;
Tracer& Tracer::operator=(Tracer&&) noexcept = default;

Sight Tracer::look(vec3 from, vec3 direction, uint random, float reach) const {
    return scenes_->sightOf(level_, trace(scenes_->surfaces, from, direction, 0, reach, random << 1));
}

void Tracer::look(const Bundle& from, vec3 direction, uint random, std::span<Sight, Bundle::kSize> sights) const {
    if (!scenes_->hasWidePackets) {
        for (size_t i = 0; i < Bundle::kSize; ++i)
            if (from.used[i]) sights[i] = look(from.points[i], direction, from.randoms[i] + random);
        return;
    }
    alignas(64) std::array<int, Bundle::kSize> valid;
    RTCRayHit16 query{};
    RTCRay16& ray = query.ray;
    for (size_t i = 0; i < Bundle::kSize; ++i) {
        valid[i] = -int(from.used[i]);
        ray.org_x[i] = from.points[i].x;
        ray.org_y[i] = from.points[i].y;
        ray.org_z[i] = from.points[i].z;
        ray.dir_x[i] = direction.x;
        ray.dir_y[i] = direction.y;
        ray.dir_z[i] = direction.z;
        ray.tfar[i] = kInfinity;
        ray.mask[i] = ~0u;
        ray.id[i] = (from.randoms[i] + random) << 1;
        query.hit.geomID[i] = query.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    }
    intersect(scenes_->surfaces, valid.data(), query);
    for (uint i = 0; i < Bundle::kSize; ++i)
        if (from.used[i])
            sights[i] = scenes_->sightOf(
                level_, rtcGetRayHitFromRayHitN(reinterpret_cast<RTCRayHitN*>(&query), Bundle::kSize, i));
}

void Tracer::findCrossings(vec3 from, vec3 direction, float reach) const {
    crossings.clear();
    if (const uint around = level_.areas->portalAt(from); around != kNoPortal) crossings.push_back({0, around});
    trace(scenes_->portals, from, direction, 0, reach, 0);
    std::sort(crossings.begin(), crossings.end());
}

std::vector<uint> Tracer::portalsAlong(vec3 from, vec3 direction, float reach) const {
    findCrossings(from, direction, reach);
    std::vector<uint> portals;
    for (const Crossing& crossing : crossings)
        if (level_.areas->portals()[crossing.portal].open) portals.push_back(crossing.portal);
    return portals;
}

bool Tracer::hasRoute(vec3 from, vec3 direction, AreaId start, const Sight& sight) const {
    if (sight.place.area == start) return true;
    findCrossings(from, direction, sight.distance);
    uint route = routeFrom(uint(start));
    return std::ranges::any_of(crossings, [&](const Crossing& crossing) {
        const Portal& portal = level_.areas->portals()[crossing.portal];
        if (portal.open) route = routeThrough(route, uint(portal.back) | uint(portal.front) << 16);
        return routeHolds(route, uint(sight.place.area));
    });
}

bool Tracer::isAir(vec3 point) const {
    static const mat3 kSkew = frameAround(normalize(vec3{0.41f, 0.53f, 0.74f}));
    int openBacks = 0;
    for (int i = 0; i < 6; ++i) {
        const Sight::Kind kind = look(point, kSkew[i / 2] * (i % 2 ? -1.0f : 1.0f)).kind;
        if (kind == Sight::Kind::SolidBack) return false;
        openBacks += int(kind == Sight::Kind::OpenBack || kind == Sight::Kind::Hidden);
    }
    return openBacks < 3;
}

}  // namespace lt
