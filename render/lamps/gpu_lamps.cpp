#include "render/lamps/gpu_lamps.h"

#include <numeric>

#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "base/parallel.h"
#include "level/lights/lamp_placing.h"
#include "level/lights/moving_panes.h"
#include "level/zoning/portals.h"

namespace lt {
namespace {

float brightnessAt(const PlacedLamp& lamp, vec3 eye) {
    const vec3 offset = lamp.isDirectional() ? vec3{0} : lamp.shape.position - eye;
    return luminance(lamp.color) / (1 + dot(offset, offset));
}

bool hasSameReach(const PlacedLamp& a, const PlacedLamp& b) {
    return a.index == b.index && a.shape.position == b.shape.position && a.shape.direction == b.shape.direction &&
           a.shape.range == b.shape.range && a.shape.cone == b.shape.cone && a.color == b.color &&
           a.castsShadow == b.castsShadow && a.area == b.area;
}

}  // namespace

GpuLamps::GpuLamps(const Level& level, const GpuScene& scene, const PortalCulling& portals)
    : level_{level},
      scene_{scene},
      portals_{portals},
      areaBounds_(level.areas->names().size()),
      program_{{"render/geometry/mesh.vert", "render/shadows/shadow.frag"},
               hasHoles(*level.scene) ? "#define SHADOW\n#define DEPTH_ONLY\n#define HOLES"
                                      : "#define SHADOW\n#define DEPTH_ONLY"} {
    if (!level.geometry->panes.empty() || hasMovingPanes(*level.scene))
        paneProgram_.emplace(std::array{"render/geometry/mesh.vert", "render/shadows/pane.frag"},
                             "#define SHADOW\n#define LAMP");
    // What moves may be anywhere in a room's air, and that may reach past its volumes.
    for (const AreaPart& part : level.areas->parts()) areaBounds_[size_t(part.area)].add(part.shape.bounds());
    for (const Surface& surface : level.lamps.empty() ? std::span<const Surface>{} : level.geometry->surfaces)
        for (int side = 0; side < surface.sideCount(); ++side)
            level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
                areaBounds_[size_t(place.area)].add(patch.bounds());
            });
    for (Box& bounds : areaBounds_) bounds = bounds.grown(kMaxPortalGrowth);
    areaBounds_[0] = kEverywhere;
}

std::string GpuLamps::defines() const {
    const auto isSoft = [](const PlacedLamp& lamp) { return lamp.radius > 0; };
    const bool hasSoft = std::ranges::any_of(level_.lamps, isSoft) || (tried_ && isSoft(*tried_));
    return std::string{"#define LAMPS\n"} + (hasSoft ? "#define SOFT_LAMPS\n" : "") +
           (scene_.hasMovingParts() ? "#define MOVING_SHADOWS\n" : "") +
           (paneProgram_ ? "#define LAMP_FILTERS\n" : "") +
           (std::ranges::any_of(level_.lamps, &PlacedLamp::isDirectional) ? "#define DIRECTIONAL_LAMPS\n" : "");
}

bool GpuLamps::setLamps(const std::vector<float>& factors, const std::shared_ptr<const PlacedLamp>& tried) {
    const bool hasOtherFactors = std::exchange(factors_, factors) != factors;
    return std::exchange(tried_, tried) != tried || hasOtherFactors;
}

std::vector<PlacedLamp> GpuLamps::choose(const Pose& pose, vec3 eye) const {
    constexpr float kStep = 8;  // metres that the camera goes before the choice changes
    const vec3 from = round(eye / kStep) * kStep;
    std::vector<PlacedLamp> lamps = posedLamps(level_, pose);
    if (tried_) {
        std::erase_if(lamps, [&](const PlacedLamp& lamp) { return lamp.index == tried_->index; });
        lamps.push_back(*tried_);
    }
    std::ranges::stable_sort(lamps, std::greater{}, [&](const PlacedLamp& lamp) {
        return std::pair{lamp.isDirectional(), brightnessAt(lamp, from)};
    });
    const auto directional = std::ranges::count_if(lamps, &PlacedLamp::isDirectional);
    lamps.erase(lamps.begin() + std::min<ptrdiff_t>(directional, kMaxSuns - 1), lamps.begin() + directional);
    lamps.resize(std::min(lamps.size(), kMaxLamps));
    std::ranges::sort(lamps, {}, [](const PlacedLamp& lamp) { return std::pair{lamp.isDirectional(), lamp.index}; });
    return lamps;
}

Box GpuLamps::rangeOf(const PlacedLamp& lamp) const {
    if (lamp.isDirectional()) return level_.bounds;
    const float faded = std::sqrt(maxOf(lamp.color) * intensity_ / kFaintestLamplight);
    return Box{lamp.shape.position, lamp.shape.position}.grown(lamp.shape.range > 0 ? std::min(lamp.shape.range, faded)
                                                                                    : faded);
}

GpuLamps::Slot GpuLamps::slotFor(const PlacedLamp& lamp) const {
    const Box range = rangeOf(lamp);
    Slot slot{lamp, {lamp.shape.position, lamp.shape.position}, portals_.entrancesOf(lamp, range)};
    slot.reach.add(areaBounds_[size_t(lamp.area)]);
    for (const auto& entrance : portals_.entrancesOf(lamp, range, true))
        slot.reach.add(areaBounds_[size_t(entrance.area)]);
    slot.reach = {max(slot.reach.min, range.min), min(slot.reach.max, range.max)};
    return slot;
}

void GpuLamps::findEntrancesAgain() {
    if (slots_.empty()) return;
    parallelFor(slots_.size(),
                [&](size_t i) { slots_[i].entrances = portals_.entrancesOf(slots_[i].lamp, rangeOf(slots_[i].lamp)); });
    writeLists();
}

void GpuLamps::writeLists() {
    const auto doorBitsOf = [&](PortalId portal) {
        const std::optional<uint16_t> door = level_.areas->doorOf(portal);
        if (door && isGlazed(*level_.scene, level_.leaves[*door])) return kGlazedBit;
        return portals_.hasLeaf(portal) ? kLeafBit : 0u;
    };
    std::vector<std::vector<uint>> lists(countAllAreas(level_));
    std::vector<std::vector<uint>> carried(opensTo_.size());
    for (uint i = 0; i < slots_.size(); ++i) {
        if (const int carrier = slots_[i].lamp.carrier; carrier >= 0 && !opensTo_[carrier]) {
            carried[carrier].push_back(i | kLsaoNoPortal << 16);
            continue;
        }
        lists[size_t(slots_[i].lamp.area)].push_back(i | kLsaoNoPortal << 16);
        for (const auto& [area, portal] : slots_[i].entrances)
            lists[size_t(area)].push_back(i | doorBitsOf(portal) | uint(portal) << 16);
    }
    for (size_t i = 0; i < opensTo_.size(); ++i) {
        const MovingRoom& room = level_.movingRooms[i];
        const std::optional<AreaId> around = opensTo_[i];
        std::fill_n(lists.begin() + room.firstArea, room.level->areas->names().size() - 1,
                    around ? lists[size_t(*around)] : carried[i]);
    }
    std::vector<uint> words{uint(lists.size() + 1)};
    for (const std::vector<uint>& list : lists) words.push_back(words.back() + uint(list.size()));
    for (const std::vector<uint>& list : lists) words.insert(words.end(), list.begin(), list.end());
    if (lists_.bytes() < words.size() * sizeof(uint)) lists_ = {"the areas' lamps", words.size() * sizeof(uint)};
    lists_.write(words);
}

void GpuLamps::drawShadows(vec3 eye, int shadowSize, bool poseChanged) {
    constexpr int kMaxAtlasSide = 16384;  // that OpenGL 4.5 promises
    const size_t local = slots_.size() - toSuns_.size();
    const size_t movingCount = scene_.hasMovingParts() ? std::min(local, kMaxMovingShadows) : 0;
    const bool lostFixed =
        fixed_.fit(local, std::min(3 * shadowSize, kMaxAtlasSide), shadowSize / 2, paneProgram_.has_value());
    bool redrawsMoving = moving_.fit(movingCount, kMaxAtlasSide, shadowSize / 4) || poseChanged;
    program_.use();
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GREATER);
    for (size_t i = 0; i < local; ++i) {
        Slot& slot = slots_[i];
        const bool isNew = !std::exchange(slot.hasShadow, true) || lostFixed;
        const PlacedLamp& lamp = slot.lamp;
        if (!lamp.castsShadow) continue;
        if (isNew) {
            program_.set("fitting", lamp.fitting);
            fixed_.draw(scene_, GpuScene::Pass::FixedShadow, program_, i, lamp.shape.position, slot.reach);
            redrawsMoving = true;
        }
        if (!paneProgram_ || !(isNew || poseChanged)) continue;
        const bool hadMovingPanes = std::exchange(slot.hasMovingPanes, scene_.hasMovingPanes(slot.reach));
        if (isNew || hadMovingPanes || slot.hasMovingPanes) {
            paneProgram_->use();
            paneProgram_->set("fitting", lamp.fitting);
            fixed_.draw(scene_, GpuScene::Pass::Panes, *paneProgram_, i, lamp.shape.position, slot.reach);
            program_.use();
        }
    }

    std::vector<size_t> nearest(movingCount > 0 ? local : 0);
    std::iota(nearest.begin(), nearest.end(), 0);
    std::ranges::stable_sort(nearest, std::greater{}, [&](size_t i) { return brightnessAt(slots_[i].lamp, eye); });
    nearest.resize(movingCount);
    std::ranges::sort(nearest);
    if (std::exchange(withMovingShadows_, nearest) != nearest || redrawsMoving) {
        for (DrawnLamp& lamp : drawn_) lamp.movingFaces = 0;
        for (size_t k = 0; k < nearest.size(); ++k) {
            const Slot& slot = slots_[nearest[k]];
            if (!slot.lamp.castsShadow) continue;
            program_.set("fitting", slot.lamp.fitting);
            drawn_[nearest[k]].movingShadow = uint(6 * k);
            drawn_[nearest[k]].movingFaces =
                moving_.draw(scene_, GpuScene::Pass::MovingShadow, program_, k, slot.lamp.shape.position, slot.reach);
        }
    }
    glDisable(GL_DEPTH_TEST);
}

void GpuLamps::update(const Pose& pose, const std::vector<Ride>& rides, bool poseChanged, vec3 eye,
                      const RenderSettings& settings) {
    const gl::PassScope scope{"frame/lamp shadows"};
    // A lamp's reach grows with its light. In steps of four times, a slider seldom has the maps drawn again.
    const float brightest = settings.lampIntensity * (factors_.empty() ? 1 : std::ranges::max(factors_));
    const float intensity = std::exp2(2 * std::ceil(std::log2(std::max(brightest, 1.0f)) / 2));
    if (std::exchange(intensity_, intensity) != intensity) slots_.clear();

    const std::vector<PlacedLamp> lamps = choose(pose, eye);
    slots_.resize(lamps.size());
    drawn_.resize(lamps.size());
    toSuns_.clear();
    std::vector<size_t> changed;
    for (size_t i = 0; i < lamps.size(); ++i) {
        if (!hasSameReach(slots_[i].lamp, lamps[i])) changed.push_back(i);
        if (lamps[i].isDirectional()) toSuns_.push_back(-lamps[i].shape.direction);
        drawn_[i].shape = lamps[i].shape;
        drawn_[i].color = lamps[i].color * (size_t(lamps[i].group) < factors_.size() ? factors_[lamps[i].group] : 1);
        drawn_[i].radius = lamps[i].radius;
        drawn_[i].fixedFaces = lamps[i].castsShadow ? 63 : 0;
        drawn_[i].shadow = uint(lamps[i].isDirectional() ? toSuns_.size() : 6 * i);
    }
    parallelFor(changed.size(), [&](size_t k) { slots_[changed[k]] = slotFor(lamps[changed[k]]); });
    std::vector<std::optional<AreaId>> opensTo;
    opensTo.reserve(rides.size());
    for (const Ride& ride : rides) opensTo.push_back(ride.isSealed() ? std::nullopt : std::optional{ride.around});
    if (std::exchange(opensTo_, opensTo) != opensTo || !changed.empty()) writeLists();
    drawShadows(eye, settings.shadowSize, poseChanged);
    lamps_.write(drawn_);
}

void GpuLamps::bind(const gl::Program& program) const {
    lampTexture_.bind(kLampsUnit, lamps_, GL_RGBA32UI);
    listTexture_.bind(kLampsUnit + 1, lists_, GL_R32UI);
    fixed_.bind(kLampShadowUnit);
    fixed_.bindFilters(kFiltersUnit + 1);
    moving_.bind(kLampShadowUnit + 1);
    const vec4 shapes{fixed_.shape(), moving_.shape()};
    program.setVec4("lampAtlases", &shapes.x);
}

}  // namespace lt
