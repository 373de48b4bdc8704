#include "level/lights/prober.h"

#include "level/lights/lamp_placing.h"
#include "scene/lamp_groups.h"

namespace lt {

Prober::Prober(const Level& level, const Tracer& tracer, const Settings& settings, double time,
               const std::map<size_t, float>& chosenDoors, std::vector<float> lampFactors)
    : settings_{settings}, time_{time} {
    if (lampFactors.empty()) lampFactors = level.scene->lampFactors;
    lampFactors_ = namedFactors(*level.scene, lampFactors);
    DoorDriver driver{level};
    driver.chosen = chosenDoors;
    Pose pose = poseAt(*level.scene, time);
    const std::vector<float> doors = driver.drive(pose);
    day_ = daylightOf(settings.render, sunIn(*level.scene, pose));
    lamps_ = posedLamps(level, pose);
    rides_ = ridesIn(level, pose, driver.ridingFractions());
    parts_.push_back({level, tracer.withDoors(doors).withLamps(lampFactors), doors});
    for (const Ride& ride : rides_)
        parts_.push_back(
            {*ride.room->level, Tracer{*ride.room->level}.withDoors(ride.doors).withLamps(lampFactors), ride.doors});
}

void Prober::use(const Bake& bake) {
    for (size_t i = 0; i < parts_.size(); ++i)
        parts_[i].bake = withDoors(i == 0 ? bake : *bake.movingRooms.at(i - 1).bake, parts_[i].doors, lampFactors_);
}

void Prober::use(ReferenceKind kind) {
    needsRoute_ = kind == ReferenceKind::Portal;
    Settings settings = settings_;
    for (Part& part : parts_) {
        part.reference.emplace(part.level, part.tracer, kind, settings.bake);
        part.inColor.emplace(part.level, part.tracer, kind, settings, time_);
        settings.bake.belowHorizon = 1;
        settings.render.sunIntensity = 0;
    }
}

ProbeReading Prober::readIndirect(const Part& part, vec3 point, vec3 normal, uint stream) const {
    constexpr int kPathsForOneInColor = 4;  // as that has three shadow rays at each bounce
    const AreaMap& map = part.bake ? *part.bake->areas : *part.level.areas;
    const Place place = map.placeBefore(point, normal);
    ProbeReading reading{.area = map.name(place.area)};
    if (part.bake) {
        reading.ambient = part.bake->sampler().ambient(place, point, normal, settings_.render.normalPush);
        reading.light = readLight(*part.bake, day_, settings_.render.normalPush, place, point, normal);
    } else if (part.reference && part.inColor) {
        const int paths = settings_.reference.probePaths;
        const Estimate ambient = part.reference->estimateInParallel(point, normal, place.area, paths, stream);
        reading.ambient = float(ambient.mean());
        reading.standardError = ambient.standardError();
        reading.light =
            part.inColor->estimateInParallel(point, normal, place.area, paths / kPathsForOneInColor, stream).mean();
        if (!day_.skyImage) reading.light.sky = day_.skyColor * reading.ambient;
    }
    return reading;
}

vec3 Prober::directFrom(const PlacedLamp& lamp, vec3 point, vec3 normal) const {
    const auto lightIn = [&](const Part& part, const PlacedLamp& own, vec3 at, vec3 facing) {
        return DirectLight{part.tracer, needsRoute_}.fromLamps({&own, 1}, at, facing,
                                                               part.level.areas->placeBefore(at, facing).area);
    };
    vec3 light = lightIn(parts_[0], lamp, point, normal);
    // Each moving room takes its own share of that away.
    for (size_t i = 0; i < rides_.size() && light != vec3{0}; ++i) {
        const Ride& ride = rides_[i];
        const Part& part = parts_[i + 1];
        PlacedLamp atRest = lamp;
        atRest.shape.position = ride.toRest(lamp.shape.position);
        atRest.shape.direction = ride.turnToRest(lamp.shape.direction);
        atRest.color = vec3{1};
        atRest.index = -1;  // so that no group dims it a second time
        atRest.fitting = 0;
        atRest.area = lamp.isDirectional() ? AreaId::Exterior : part.level.areas->placeAt(atRest.shape.position).area;
        for (const PlacedLamp& own : part.level.lamps)
            if (lamp.index >= 0 &&
                part.level.scene->lamps[own.index].node == parts_[0].level.scene->lamps[lamp.index].node &&
                own.fitting != 0)
                std::tie(atRest.fitting, atRest.area) = std::tie(own.fitting, own.area);
        const vec3 at = ride.toRest(point);
        const vec3 facing = ride.turnToRest(normal);
        const vec4 arriving = lampAt(atRest.shape, at + facing * kLift);
        light *=
            min(lightIn(part, atRest, at, facing) / std::max(arriving.w * dot(facing, vec3{arriving}), 1e-30f), 1.0f);
    }
    return light;
}

ProbeReading Prober::read(vec3 point, vec3 normal, uint stream) const {
    ProbeReading reading;
    if (const auto riding = findRide(rides_, point + normal * kLift)) {
        const Ride& ride = rides_[riding->first];
        const ProbeReading own =
            readIndirect(parts_[riding->first + 1], ride.toRest(point), ride.turnToRest(normal), stream);
        const bool isAlone = ride.room->level->areas->names().size() == 2 && ride.room->level->inferredAreas[1];
        reading = {.light = {.lampLayer = own.light.lampLayer},
                   .area = isAlone ? ride.room->name : own.area,
                   .standardError = own.standardError};
        for (const auto& [middle, outward, share] : openingsOf(ride)) {
            const ProbeReading outer = readIndirect(parts_[0], middle, outward, stream);
            reading.ambient += own.ambient * share * outer.ambient;
            reading.light.sky += own.ambient * share * outer.light.sky;
            reading.light.sunBounce += own.ambient * share * outer.light.sunBounce;
            reading.light.lampLayer += own.ambient * share * outer.light.lampLayer;
        }
    } else {
        reading = readIndirect(parts_[0], point, normal, stream);
    }
    if (day_.hasSun()) reading.light.sunDirect = day_.sunColor * directFrom(day_.unitSun(), point, normal);
    for (const PlacedLamp& lamp : lamps_)
        reading.light.lampsDirect += settings_.render.lampIntensity * directFrom(lamp, point, normal);
    return reading;
}

}  // namespace lt
