#include "render/haze/haze.h"

#include <bit>

#include "base/gl/pass_timer.h"
#include "render/lighting/lit_scene.h"

namespace lt {
namespace {

AreaId areaAt(const Level& level, const std::vector<Ride>& rides, vec3 point) {
    if (const auto riding = findRide(rides, point)) return rides[riding->first].outerOf(riding->second.area);
    return level.areas->placeAt(point).area;
}

/// The nearest to the eye, and those of its own area before others.
void listPortals(const AreaMap& map, const Frame& frame, HazeConstants& haze) {
    constexpr float kOtherAreaFactor = 3;
    std::vector<std::pair<float, PortalId>> nearest;
    for (size_t i = 0; i < map.portals().size(); ++i) {
        const Portal& portal = map.portals()[i];
        const bool isOwn = uint(portal.back) == haze.eyeArea || uint(portal.front) == haze.eyeArea;
        const float away = length(max(abs(portal.toLocal(frame.camera.position)) - portal.halfSize, 0.0f));
        if (portal.joinsAreas()) nearest.emplace_back(isOwn ? away : kOtherAreaFactor * away, PortalId(i));
    }
    haze.portalCount = uint(std::min<size_t>(nearest.size(), kMaxHazePortals));
    std::ranges::partial_sort(nearest, nearest.begin() + haze.portalCount);
    for (uint i = 0; i < haze.portalCount; ++i) {
        const Portal& portal = map.portals()[nearest[i].second];
        const std::optional<uint16_t> door = map.doorOf(nearest[i].second);
        const bool isOpen = door && *door < frame.doors.size() ? frame.doors[*door] > 0 : portal.isOpenAtFirst();
        haze.portals[i] = blendingOf(portal);
        haze.portals[i].shut = isOpen ? 0 : 1;
    }
}

}  // namespace

bool Haze::set(const Level& level, const Frame& frame, const RenderSettings& settings, bool hasSun,
               const std::vector<Ride>& rides) {
    HazeConstants haze{.stride = 1};
    // A plan or a cut-away is no view through the air.
    if (frame.look.haze > 0 && frame.camera.halfHeight == 0 && frame.cutHeight >= kNoCut) {
        for (int i = 0; i < 2; ++i) {
            haze.unitFromRelative[i] = translate(frame.hazeVolumes[i].unitFromWorld, frame.camera.position);
            haze.thickness[i] = frame.look.haze / 1000 * frame.hazeVolumes[i].share;
        }
        const bool isFine = settings.antiAliasing;
        haze.stride = isFine ? 3 : 5;
        haze.sunSteps = !hasSun ? 0 : isFine ? 24 : 8;
        haze.lightSteps = isFine ? 2 : 1;
        haze.eyeArea = uint(areaAt(level, rides, frame.camera.position));
        listPortals(*level.areas, frame, haze);
    }
    using Words = std::array<uint, sizeof(HazeConstants) / sizeof(uint)>;
    if (std::bit_cast<Words>(haze) == std::bit_cast<Words>(constants_)) return false;
    constants_ = haze;
    block_.write(&constants_, sizeof constants_);
    return true;
}

void Haze::light(const gl::Program& march, const gl::Program& blur, ivec2 size) {
    const gl::PassScope scope{"frame/haze"};
    const ivec2 rays = (size - 1) / int(constants_.stride) + 1;
    fitImage(rays_, "the haze's rays", GL_RGBA32F, rays);
    fitImage(blurred_, "the haze's light", GL_RGBA32F, rays);
    block_.bindUniform(kHazeBlock);
    rays_.bindImage(0, GL_WRITE_ONLY);
    march.dispatchPixels(rays.x, rays.y);
    rays_.bind(kHazeUnit);
    blurred_.bindImage(0, GL_WRITE_ONLY);
    blur.dispatchPixels(rays.x, rays.y);
}

void Haze::bind() const {
    block_.bindUniform(kHazeBlock);
    blurred_.bind(kHazeUnit);
}

}  // namespace lt
