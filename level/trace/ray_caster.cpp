#include "level/trace/ray_caster.h"

#include <algorithm>

#include "base/assert.h"
#include "base/error.h"
#include "base/random.h"
#include "level/trace/embree.h"

namespace lt {

/// Facets of one Embree geometry.
struct FacetList {
    const Facet* all;
    const uvec3* corners;  ///< Embree's indices, into the facets read as an array of vertices

    uint indexOf(uint primitive) const { return corners[primitive].x / 3; }
    const Facet& operator[](uint primitive) const { return all[indexOf(primitive)]; }
};

namespace {

constexpr uint kFrontsOnly = 1;  ///< in a ray's id, whose other bits are its random number

/// Where the filter of the panes and the portals' faces puts what it sees.
thread_local std::vector<RayCaster::Passage> passages;

bool seesFront(const RTCRay& ray, const RTCHit& hit) {
    return ray.dir_x * hit.Ng_x + ray.dir_y * hit.Ng_y + ray.dir_z * hit.Ng_z < 0;
}

void filterSurface(const RTCFilterFunctionNArguments* arguments) {
    for (uint i = 0; i < arguments->N; ++i) {
        if (arguments->valid[i] == 0) continue;
        const uint id = RTCRayN_id(arguments->ray, arguments->N, i);
        const RTCHit hit = rtcGetHitFromHitN(arguments->hit, arguments->N, i);
        const Facet& facet = (*static_cast<const FacetList*>(arguments->geometryUserPtr))[hit.primID];
        const bool unwantedBack = (id & kFrontsOnly) != 0 && SideCodes::facetKind(facet.bits) != kSheet &&
                                  !seesFront(rtcGetRayFromRayN(arguments->ray, arguments->N, i), hit);
        if (unwantedBack || !SideCodes::facetStops(facet.bits, hashBits((id >> 1) + hashBits(hit.primID))))
            arguments->valid[i] = 0;
    }
}

// They are traced with single rays, and a packet of one has the layout of a plain ray and hit.
void collectPassage(const RTCFilterFunctionNArguments* arguments) {
    LT_ASSERT(arguments->N == 1);
    const auto& faces = *static_cast<const FacetList*>(arguments->geometryUserPtr);
    passages.push_back({reinterpret_cast<const RTCRay*>(arguments->ray)->tfar,
                        FacetId(faces.indexOf(reinterpret_cast<const RTCHit*>(arguments->hit)->primID))});
    arguments->valid[0] = 0;
}

RTCRayHit castRay(RTCScene scene, vec3 from, vec3 direction, float near, float far, uint id) {
    RTCRayHit query;
    query.ray = {from.x, from.y, from.z, near, direction.x, direction.y, direction.z, 0, far, ~0u, id, 0};
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    intersect(scene, query);
    return query;
}

}  // namespace

struct RayCaster::Embree {
    RTCDevice device = rtcNewDevice(nullptr);
    /// With AVX-512, packets are faster than single rays; without it, half as fast.
    bool hasWidePackets =
        device != nullptr && rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
    RTCScene scene = nullptr;
    std::span<const Facet> all;
    std::array<FacetList, 3>
        facets{};  ///< by geometry: plain ones, those that need the filter, and those that rays pass

    Embree() = default;
    Embree(const Embree&) = delete;
    Embree& operator=(const Embree&) = delete;
    ~Embree() {
        if (scene) rtcReleaseScene(scene);
        if (device) rtcReleaseDevice(device);
    }

    Hit facetHitOf(const RTCRayHit& query) const;
    Hit hitOf(RTCRayHit query, const Zoning& zoning) const;

    void check() const {
        if (!device || rtcGetDeviceError(device) != RTC_ERROR_NONE)
            throw MachineError{"Embree could not hold the level: out of memory, or an unsupported CPU"};
    }

    /// The geometry that a facet goes into.
    static uint geometryOf(const Facet& facet) {
        const uint kind = SideCodes::facetKind(facet.bits);
        return kind == kPortalFace || kind == kPane
                   ? 2
                   : uint(kind == kOneSided || SideCodes::facetCoverage(facet.bits) < 255);
    }

    void attach(uint id, size_t count, RTCFilterFunctionN filter) {
        static_assert(offsetof(Facet, b) == sizeof(vec4) && offsetof(Facet, c) == 2 * sizeof(vec4));
        if (count == 0) return;
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, all.data(), 0, sizeof(vec4),
                                   3 * all.size());
        auto* corners = static_cast<uvec3*>(
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(uvec3), count));
        rtcAttachGeometryByID(scene, geometry, id);
        rtcReleaseGeometry(geometry);
        check();
        facets[id] = {all.data(), corners};
        for (uint i = 0; i < all.size(); ++i)
            if (geometryOf(all[i]) == id) *corners++ = uvec3{0, 1, 2} + 3 * i;
        rtcSetGeometryUserData(geometry, &facets[id]);
        rtcSetGeometryIntersectFilterFunction(geometry, filter);
        rtcSetGeometryOccludedFilterFunction(geometry, filter);
        rtcCommitGeometry(geometry);
    }
};

Hit RayCaster::Embree::facetHitOf(const RTCRayHit& query) const {
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
    const auto index = FacetId(facets[query.hit.geomID].indexOf(query.hit.primID));
    const Facet& facet = all[index];
    const bool front = seesFront(query.ray, query.hit);
    const vec3 normal = normalize(dvec3{query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z});
    Hit hit{.kind = Hit::Kind::Front,
            .distance = query.ray.tfar,
            .point = facet.a + (facet.b - facet.a) * query.hit.u + (facet.c - facet.a) * query.hit.v,
            .normal = front ? normal : -normal,
            .facet = index};
    if (const uint kind = SideCodes::facetKind(facet.bits); !front && kind != kSheet)
        hit.kind = kind == kSolid ? Hit::Kind::SolidBack : Hit::Kind::OpenBack;
    return hit;
}

Hit RayCaster::Embree::hitOf(RTCRayHit query, const Zoning& zoning) const {
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
    const auto kindOf = [&](const RTCHit& found) {
        return SideCodes::facetKind(facets[found.geomID][found.primID].bits);
    };

    // Two one-sided faces back to back are a two-sided sheet, and Embree may have given us either.
    if (const RTCRay ray = query.ray; kindOf(query.hit) == kOneSided && !seesFront(ray, query.hit)) {
        const float slack = 0.001f + 1e-5f * ray.tfar;
        const RTCRayHit twin = castRay(scene, {ray.org_x, ray.org_y, ray.org_z}, {ray.dir_x, ray.dir_y, ray.dir_z},
                                       std::max(ray.tfar - slack, 0.0f), ray.tfar + slack, ray.id | kFrontsOnly);
        if (twin.hit.geomID != RTC_INVALID_GEOMETRY_ID && (seesFront(twin.ray, twin.hit) || kindOf(twin.hit) == kSheet))
            query = twin;
    }

    Hit hit = facetHitOf(query);
    if (hit.isBack()) return hit;
    const int side = seesFront(query.ray, query.hit) ? 0 : 1;
    const SideCode root = zoning.facetSurfaces ? zoning.sides[zoning.facetSurfaces[hit.facet]][side] : SideCode{};
    if (const SideCode code = SideCodes{zoning.cuts}.codeAt(root, hit.point); code == kHiddenArea)
        hit.kind = Hit::Kind::Hidden;
    else
        hit.place = SideCodes::decode(code);
    hit.albedo = SideCodes::facetAlbedo(all[hit.facet].bits);
    return hit;
}

RayCaster::RayCaster(std::span<const Facet> facets) : embree_{std::make_shared<Embree>()} {
    Embree& e = *embree_;
    e.check();
    e.all = facets;
    std::array<size_t, 3> counts{};
    for (const Facet& facet : facets) ++counts[Embree::geometryOf(facet)];
    e.scene = rtcNewScene(e.device);
    e.attach(0, counts[0], nullptr);
    e.attach(1, counts[1], filterSurface);
    e.attach(2, counts[2], collectPassage);
    rtcSetSceneFlags(e.scene, RTC_SCENE_FLAG_ROBUST);  // no ray may slip between two triangles of a wall
    rtcCommitScene(e.scene);
    e.check();
}

const std::vector<RayCaster::Passage>& RayCaster::passagesAlong(vec3 from, vec3 direction, float reach) const {
    passages.clear();
    castRay(embree_->scene, from, direction, 0, reach, 0);
    std::sort(passages.begin(), passages.end());
    return passages;
}

void RayCaster::forEachFacetNear(vec3 point, float radius, std::function<void(FacetId)> visit) const {
    struct Visitor {
        const Embree& embree;
        std::function<void(FacetId)> visit;
    } visitor{*embree_, std::move(visit)};
    const auto onPrimitive = [](RTCPointQueryFunctionArguments* arguments) {
        const auto& own = *static_cast<const Visitor*>(arguments->userPtr);
        own.visit(FacetId(own.embree.facets[arguments->geomID].indexOf(arguments->primID)));
        return false;  // the radius has not changed
    };
    RTCPointQuery query{point.x, point.y, point.z, 0, radius};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(embree_->scene, &query, &context, onPrimitive, &visitor);
}

Hit RayCaster::trace(vec3 from, vec3 direction, uint random, float reach) const {
    return embree_->hitOf(castRay(embree_->scene, from, direction, 0, reach, random << 1), zoning_);
}

Hit RayCaster::traceFacet(vec3 from, vec3 direction, float reach) const {
    return embree_->facetHitOf(castRay(embree_->scene, from, direction, 0, reach, 0));
}

bool RayCaster::isBlocked(vec3 from, vec3 direction, float reach, uint random) const {
    RTCRay ray{from.x, from.y, from.z, 0, direction.x, direction.y, direction.z, 0, reach, ~0u, random << 1, 0};
    occlude(embree_->scene, ray);
    return ray.tfar == -kInfinity;
}

void RayCaster::trace(const RayPacket& from, vec3 direction, uint random, std::span<Hit, RayPacket::kSize> hits) const {
    if (!embree_->hasWidePackets) {
        for (size_t i = 0; i < RayPacket::kSize; ++i)
            if (from.used[i]) hits[i] = trace(from.points[i], direction, from.randoms[i] + random);
        return;
    }
    alignas(64) std::array<int, RayPacket::kSize> valid;
    RTCRayHit16 query{};
    RTCRay16& ray = query.ray;
    for (size_t i = 0; i < RayPacket::kSize; ++i) {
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
    intersect(embree_->scene, valid.data(), query);
    for (uint i = 0; i < RayPacket::kSize; ++i)
        if (from.used[i])
            hits[i] = embree_->hitOf(
                rtcGetRayHitFromRayHitN(reinterpret_cast<RTCRayHitN*>(&query), RayPacket::kSize, i), zoning_);
}

}  // namespace lt
