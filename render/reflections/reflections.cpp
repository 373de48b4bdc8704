#include "render/reflections/reflections.h"

#include <bit>

#include "base/gl/pass_timer.h"
#include "level/lights/lamp_placing.h"
#include "render/lighting/lit_scene.h"

namespace lt {
namespace {

bool isGlossy(const Material& material) {
    return material.roughness < kMaxProbeRoughness || material.metallicRoughnessMap.texture >= 0;
}

bool anyGlossIn(const Box& box, const std::vector<Batch>& batches, const Scene& scene) {
    return std::ranges::any_of(batches, [&](const Batch& batch) {
        return batch.bounds.overlaps(box) && isGlossy(scene.materials[batch.material]);
    });
}

}  // namespace

std::unique_ptr<Reflections> Reflections::of(const Level& level, const GpuScene& scene) {
    if (level.areas->parts().empty() || std::ranges::none_of(level.scene->materials, isGlossy)) return nullptr;
    return std::make_unique<Reflections>(level, scene);
}

Reflections::Reflections(const Level& level, const GpuScene& scene) : level_{level}, scene_{scene}, places_{level} {}

void Reflections::invalidate() {
    ++lightNumber_;
}

Reflections::Light Reflections::lightOf(const Frame& frame, const RenderSettings& settings) const {
    constexpr float kDoorSteps = 8;
    constexpr float kLampSteps = 4;  // to a metre
    constexpr float kDirectionSteps = 32;
    Light light{settings, frame.doors, frame.lampFactors};
    light.settings.exposure = 0;
    light.settings.antiAliasing = false;
    for (float& door : light.doors) door = std::ceil(door * kDoorSteps);  // only a shut door is 0
    for (const PlacedLamp& lamp : posedLamps(level_, *frame.pose)) {
        light.lamps.emplace_back(round(lamp.shape.position * kLampSteps));
        light.lamps.emplace_back(round(lamp.shape.direction * kDirectionSteps));
    }
    if (const auto sun = sunIn(*level_.scene, *frame.pose))
        light.lamps.emplace_back(round(sun->toSun * kDirectionSteps));
    return light;
}

bool Reflections::hasGloss(const ProbePlace& place) {
    const Box around = place.bounds.grown(kGrowth);
    const auto [known, isNew] = hasFixedGloss_.try_emplace(&place);
    if (isNew) known->second = anyGlossIn(around, scene_.fixedBatches(), *level_.scene);
    return known->second || anyGlossIn(around, scene_.movingBatches(), *level_.scene);
}

const Reflections::Row* Reflections::rowOf(const ProbePlace* place) const {
    const auto row = std::ranges::find(rows_, place, &Row::place);
    return row == rows_.end() ? nullptr : &*row;
}

bool Reflections::isUpToDate() const {
    return std::ranges::all_of(chosen_, [&](const ProbePlaces::Choice& choice) {
        const Row* row = rowOf(choice.place);
        return row && row->drawnFor == lightNumber_;
    });
}

bool Reflections::choose(const Frame& frame, const RenderSettings& settings) {
    eye_ = frame.camera.position;
    chosen_.clear();
    if (settings.reflections) {
        chosen_ = places_.choose(eye_, kMaxProbes, [this](const ProbePlace& place) { return hasGloss(place); });
        if (const Light light = lightOf(frame, settings); std::exchange(light_, light) != light) invalidate();
        const int side = int(std::bit_floor(uint(std::clamp(settings.shadowSize / 16, 32, 256))));
        if (std::exchange(side_, side) != side) rows_ = {};
    }
    writeConstants();
    return !isUpToDate();
}

void Reflections::filter(const gl::Texture& faces, size_t row) const {
    faces.bind(0);
    atlas_.bind(kProbeUnit);
    atlas_.bindImage(0, GL_WRITE_ONLY);
    for (int side = 2 * side_; side >= kSmallestProbeSide / 2; side /= 2) {
        const char* kind = side == 2 * side_ ? "#define SHARPEST" : side < kSmallestProbeSide ? "#define CELL" : "";
        const gl::Program program{"render/reflections/probe_filter.comp", kind};
        program.set("row", float(row));
        program.set("side", float(side));
        program.dispatchPixels(std::max(side, kSmallestProbeSide), std::max(side, kSmallestProbeSide));
    }
}

void Reflections::draw(const ProbeCamera::Stage& stage, int budget) {
    const gl::PassScope scope{"frame/reflection probes"};
    fitImage(atlas_, "the probes' maps", GL_RGBA16F, {4 * side_, 2 * side_ * kMaxProbes});
    noProbes_.bindUniform(kProbeBlock);
    const auto drawnFor = [&](const ProbePlaces::Choice& choice) {
        return rowOf(choice.place) ? rowOf(choice.place)->drawnFor : -1;
    };
    const auto isFree = [&](const Row& row) {
        return std::ranges::count(chosen_, row.place, &ProbePlaces::Choice::place) == 0;
    };
    for (; budget > 0 && !isUpToDate(); --budget) {
        const ProbePlace* place = std::ranges::min(chosen_, {}, drawnFor).place;
        auto row = std::ranges::find(rows_, place, &Row::place);
        if (row == rows_.end()) row = std::ranges::find(rows_, nullptr, &Row::place);
        if (row == rows_.end()) row = std::ranges::find_if(rows_, isFree);
        filter(camera_.draw(stage, *place, side_), size_t(row - rows_.begin()));
        *row = {place, lightNumber_};
    }
    writeConstants();
}

void Reflections::writeConstants() {
    ProbeConstants constants{.side = uint(2 * side_)};
    for (const auto& [place, weight] : chosen_) {
        const Row* row = rowOf(place);
        if (!row) continue;
        constants.probes[constants.count++] = {
            .probeFromRelative = translate(mat4{transpose(place->axes)}, eye_ - place->position),
            .wallsMin = {place->walls.min, float(row - rows_.data())},
            .wallsMax = {place->walls.max, weight},
            .partMin = place->part.min,
            .area = uint(place->area),
            .partMax = place->part.max};
    }
    block_.write(&constants, sizeof constants);
}

void Reflections::bind() const {
    block_.bindUniform(kProbeBlock);
    atlas_.bind(kProbeUnit);
}

}  // namespace lt
