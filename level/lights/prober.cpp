#include "level/lights/prober.h"

#include "level/lights/lamp_placing.h"
#include "level/lights/openings.h"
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
    const Daylight day = daylightOf(settings.render, sunIn(*level.scene, pose));
    lamps_ = posedLamps(level, pose);
    rides_ = ridesIn(level, pose, driver.ridingFractions());
    panes_ = {level, pose};
    addPart(outer_, tracer.withLamps(lampFactors), doors, settings, day);
    for (const Ride& ride : rides_) {
        Room& room = rooms_.emplace_back(std::make_unique<Level>(withOpeningsAsDoors(*ride.room->level)));
        const Tracer own = Tracer{*room.level}.withLamps(lampFactors);
        Settings atRest = settings;
        atRest.bake.belowHorizon = 1;
        atRest.render = daylightAtRest(settings.render, day, ride);
        const Daylight ownDay = daylightOf(atRest.render, {});
        for (const PortalId opening : openingsOf(*room.level->areas))
            addPart(room.parts, own, bakedDoorsOf(ride, opening), atRest, ownDay);
        addPart(room.parts, own, bakedDoorsOf(ride), atRest, ownDay);
    }
}

void Prober::addPart(std::deque<Part>& parts, const Tracer& tracer, std::vector<float> doors, const Settings& settings,
                     const Daylight& day) {
    const Level& level = tracer.level();
    std::vector<float> direct = doors;
    for (size_t door = 0; door < doors.size(); ++door)
        if (doors[door] > 0 && isGlazed(*level.scene, level.leaves[door])) direct[door] = 1;
    parts.push_back({level, tracer.withDoors(doors), tracer.withDoors(direct), std::move(doors), settings, day});
}

void Prober::use(const Bake& bake) {
    outer_[0].bake = withDoors(bake, outer_[0].doors, lampFactors_);
    for (size_t i = 0; i < rooms_.size(); ++i)
        for (Part& part : rooms_[i].parts)
            part.bake = withDoors(*bake.movingRooms.at(i).bake, part.doors, lampFactors_);
}

void Prober::use(ReferenceKind kind) {
    needsRoute_ = kind == ReferenceKind::Portal;
    const auto trace = [&](Part& part) {
        part.reference.emplace(part.level, part.tracer, kind, part.settings.bake);
        part.inColor.emplace(part.level, part.tracer, kind, part.settings, time_);
    };
    trace(outer_[0]);
    for (Room& room : rooms_) std::ranges::for_each(room.parts, trace);
}

ProbeReading Prober::readIndirect(const Part& part, vec3 point, vec3 normal, uint stream) const {
    constexpr int kPathsForOneInColor = 4;  // as that has three shadow rays at each bounce
    const AreaMap& map = part.bake ? *part.bake->areas : *part.level.areas;
    const Place place = map.placeBefore(point, normal);
    ProbeReading reading{.area = map.name(place.area)};
    if (part.bake) {
        reading.ambient = part.bake->sampler().ambient(place, point, normal, settings_.render.normalPush);
        reading.light = readLight(*part.bake, part.day, settings_.render.normalPush, place, point, normal);
    } else if (part.reference && part.inColor) {
        const int paths = settings_.reference.probePaths;
        const Estimate ambient = part.reference->estimateInParallel(point, normal, place.area, paths, stream);
        reading.ambient = float(ambient.mean());
        reading.standardError = ambient.standardError();
        reading.light =
            part.inColor->estimateInParallel(point, normal, place.area, paths / kPathsForOneInColor, stream).mean();
        if (!part.day.skyImage) reading.light.sky = part.day.skyColor * reading.ambient;
    }
    return reading;
}

vec3 Prober::directFrom(const PlacedLamp& lamp, vec3 point, vec3 normal) const {
    const auto lightIn = [&](const Part& part, const PlacedLamp& own, vec3 at, vec3 facing) {
        return DirectLight{part.direct, needsRoute_}.fromLamps({&own, 1}, at, facing,
                                                               part.level.areas->placeBefore(at, facing).area);
    };
    vec3 light = lightIn(outer_[0], lamp, point, normal) * panes_.filter(lamp, point + normal * kLift);
    // Each moving room takes its own share of that away.
    for (size_t i = 0; i < rides_.size() && light != vec3{0}; ++i) {
        const Ride& ride = rides_[i];
        const Part& part = rooms_[i].parts.back();
        PlacedLamp atRest = lamp;
        atRest.shape.position = ride.toRest(lamp.shape.position);
        atRest.shape.direction = ride.turnToRest(lamp.shape.direction);
        atRest.color = vec3{1};
        atRest.index = -1;  // so that no group dims it a second time
        atRest.fitting = 0;
        atRest.area = lamp.isDirectional() ? AreaId::Exterior : part.level.areas->placeAt(atRest.shape.position).area;
        for (const PlacedLamp& own : part.level.lamps)
            if (lamp.index >= 0 &&
                part.level.scene->lamps[own.index].node == outer_[0].level.scene->lamps[lamp.index].node &&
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

ProbeReading Prober::readInRide(size_t index, vec3 point, vec3 normal, uint stream) const {
    const Ride& ride = rides_[index];
    const Room& room = rooms_[index];
    const Part& outer = outer_[0];
    const auto readOwn = [&](const Part& part) {
        return readIndirect(part, ride.toRest(point), ride.turnToRest(normal), stream);
    };
    const ProbeReading whole = readOwn(room.parts.back());
    const bool isAlone = room.level->areas->names().size() == 2 && room.level->inferredAreas[1];
    ProbeReading reading{.light = {.lampLayer = whole.light.lampLayer},
                         .area = isAlone ? ride.room->name : whole.area,
                         .standardError = whole.standardError};
    auto part = room.parts.begin();
    for (const PortalId opening : openingsOf(*room.level->areas)) {
        const ProbeReading own = readOwn(*part);
        const auto [middle, outward] = placeOpening(ride, opening);
        const ProbeReading outside = readIndirect(outer, middle, outward, stream);
        reading.ambient += own.ambient * outside.ambient;
        reading.light.sky += own.ambient * outside.light.sky;
        reading.light.sunBounce += own.ambient * outside.light.sunBounce;
        reading.light.lampLayer += own.ambient * outside.light.lampLayer;
        if (part->day.hasSun())
            reading.light.sunBounce += own.light.sunBounce / part->day.sunColor * outer.day.sunColor *
                                       sunOnOpening(outer.tracer, outer.day, ride, opening);
        ++part;
    }
    return reading;
}

ProbeReading Prober::read(vec3 point, vec3 normal, uint stream) const {
    const auto riding = findRide(rides_, point + normal * kLift);
    ProbeReading reading =
        riding ? readInRide(riding->first, point, normal, stream) : readIndirect(outer_[0], point, normal, stream);
    const Daylight& day = outer_[0].day;
    if (day.hasSun()) reading.light.sunDirect = day.sunColor * directFrom(day.unitSun(), point, normal);
    for (const PlacedLamp& lamp : lamps_)
        reading.light.lampsDirect += settings_.render.lampIntensity * directFrom(lamp, point, normal);
    return reading;
}

}  // namespace lt
