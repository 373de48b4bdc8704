#include "editor/viewport.h"

#include <oneapi/tbb/global_control.h>

#include "base/error.h"
#include "base/gl/context.h"
#include "base/parallel.h"
#include "editor/tools/inspector.h"

namespace lt::viewer {

Viewport::Viewport(const Workbench& bench) : bench_{bench}, resolution_{gl::isSoftwareRenderer()} {
    followLevel();
}

ViewState Viewport::state() const {
    if (const Preview* preview = bench_.live.preview())
        return {{preview->ready}, preview->settings, view, referenceKind};
    return {bench_.shown, bench_.live.settings, view, referenceKind, visibility.instances()};
}

void Viewport::followLevel() {
    const Preview* preview = bench_.live.preview();
    const std::shared_ptr<const ReadyLevel>& level = preview ? preview->ready : bench_.shown.ready;
    if (!instances_.empty() && instance().ready == level) return;
    visibility.follow(level->level().scene);
    if (!instances_.empty() && instance().ready->level().areas->doors() != level->level().areas->doors())
        releaseDoors();
    const auto isSamePlace = [&](const std::filesystem::path& path) {
        return path == level->scene().path || path == level->pluggedFrom;
    };
    if (instances_.empty() || !isSamePlace(instance().ready->scene().path)) {
        instances_.resize(1);
        instances_[0] = std::make_unique<ViewInstance>(level, clock_, nullptr);
        pinned_.reset();
        releaseDoors();
        move_.clear();
        endWalk();
        cutHeight = kInfinity;
        return;
    }
    if (const dvec3 shift = instance().ready->scene().origin - level->scene().origin; shift != dvec3{0}) {
        setPinned(false);
        move_.clear();
        endWalk();
        cutHeight += float(shift.y);
    }
    for (auto& each : instances_)
        if (each.get() != pinnedInstance()) each = std::make_unique<ViewInstance>(level, clock_, std::move(*each));
}

void Viewport::chooseCamera(const std::string& name) {
    move_.clear();
    endWalk();
    for (auto& each : instances_) each->player.chooseCamera(name);
}

void Viewport::moveCamera(const Camera& camera, bool cut) {
    move_.clear();
    endWalk();
    for (auto& each : instances_) each->player.moveCamera(camera, cut);
}

void Viewport::flyTo(const Camera& there) {
    constexpr float kFlightSeconds = 0.7f;
    endWalk();
    Camera here = camera();
    here.halfHeight = 0;
    move_ = {{0, here}, {kFlightSeconds, there}};
    sinceMoveStart_ = 0;
}

void Viewport::play(CameraMove move) {
    moveCamera(move.front().camera, true);
    move_ = std::move(move);
    sinceMoveStart_ = 0;
}

void Viewport::frame(vec3 centre, float radius) {
    constexpr float kMinDip = 0.6f;  // radians: backing away from a view that looks up would go under the ground
    const vec3 level = cross(vec3{0, 1, 0}, camera().right());
    const float dip = std::max(kMinDip, std::asin(std::clamp(-camera().forward().y, -1.0f, 1.0f)));
    const vec3 towards = level * std::cos(dip) - vec3{0, std::sin(dip), 0};
    flyTo(Viewpoint{centre - towards * (1.1f * std::max(radius, 0.3f) / std::sin(0.5f)), centre});
}

void Viewport::advanceMove(double seconds) {
    if (move_.empty()) return;
    const std::optional<Camera> now = cameraOn(move_, sinceMoveStart_ += float(seconds));
    for (auto& each : instances_) each->player.moveCamera(now.value_or(move_.back().camera));
    if (!now) move_.clear();
}

void Viewport::startWalk() {
    constexpr float kNearFloor = 4;
    const ViewInstance& shown = instance();
    const Level& level = shown.ready->level();
    const Tracer& tracer = shown.ready->tracer();
    Camera start = shown.player.steeredCamera();
    const Place place = level.areas->placeAt(start.position);
    const float height = heightOverFloor(tracer, start.position);
    const bool isInPlace = tracer.isAir(start.position) && start.position.y < cutHeight &&
                           height < (place.area == AreaId::Exterior ? kNearFloor : kInfinity);
    if (!isInPlace) {
        const std::optional<Pick> seen = pickSurface(level, tracer, {start.position, start.forward()}, cutaway());
        const vec3 focus = seen ? seen->point : start.position;
        const auto away = [&](const AreaTag& area) {
            const Box room = boundsOf(area.volume.triangles);
            return distance(focus, clamp(focus, room.min, room.max));
        };
        const std::vector<AreaTag>& rooms = level.scene->areas;
        const auto room = std::ranges::min_element(rooms, {}, away);
        const bool seesGround = seen && seen->normal.y > 0.7f && (room == rooms.end() || away(*room) > kNearFloor);
        if (seesGround)
            start.position = focus + vec3{0, Walker::kEyeHeight, 0};
        else if (room != rooms.end())
            start = cameraFor(level, tracer, shown.player.sceneBoxes(),
                              refTo(*level.scene, VolumeKind::Area, size_t(room - rooms.begin())));
        if (heightOverFloor(tracer, start.position) == kInfinity)
            throw InputError{"there is no floor to walk on here; look at one first"};
        const vec3 ahead = cross(vec3{0, 1, 0}, start.right());
        start = lookAt(start.position, start.position + ahead);
    }
    moveCamera({start.position, start.rotation, start.halfHeight > 0 ? Camera{}.yFov : start.yFov}, !isInPlace);
    cutHeight = kInfinity;
    walker_.emplace(tracer, start.position);
}

void Viewport::walk(vec3 velocity, glm::quat rotation, float seconds) {
    constexpr float kReach = 2;      // metres from which a door is opened
    constexpr float kAtLeaf = 0.5f;  // and at which one waits for it
    constexpr float kPassable = 0.6f;
    if (!walker_) return;
    Walker& walker = *walker_;
    const ReadyLevel& ready = *instance().ready;
    const AreaMap& map = *ready.level().areas;
    const vec3 heading = velocity == vec3{0} ? velocity : normalize(velocity);
    for (size_t door = 0; door < doors().size() && heading != vec3{0}; ++door) {
        const float away = distanceToDoor(map.portalOf(door), walker.eye(), heading).value_or(kInfinity);
        if (away > kReach + length(velocity) * seconds) continue;
        setDoor(door, 1, true);
        if (away < kAtLeaf + length(velocity) * seconds && doors()[door] < kPassable)
            velocity = heading * (std::max(away - kAtLeaf, 0.0f) / std::max(seconds, 1e-4f));
    }
    walker.advance(ready.tracer(), velocity, seconds);
    const Camera camera{walker.eye(), rotation, instance().player.steeredCamera().yFov};
    for (auto& each : instances_) each->player.moveCamera(camera);
}

void Viewport::turnFollower(vec2 turn) {
    for (auto& each : instances_)
        if (FollowCamera* follower = each->player.follower()) follower->orbit(turn);
}

void Viewport::setPaused(bool paused) {
    for (auto& each : instances_) each->player.paused = paused;
}

void Viewport::seek(double time) {
    for (auto& each : instances_) each->player.seek(time);
}

std::vector<float> Viewport::allDoors() {
    std::vector<float> all = doors();
    for (const std::vector<float>& own : instance().player.frame().ridingDoors)
        all.insert(all.end(), own.begin(), own.end());
    return all;
}

void Viewport::setDoor(size_t door, float fraction, bool swings) {
    const std::vector<float> all = allDoors();
    if (door >= all.size()) return;
    // A door that is on its way goes on from where it has got to, which a leaf's light need not show yet.
    ChosenDoor& chosen = doors_.try_emplace(door, ChosenDoor{all[door], fraction}).first->second;
    chosen = {swings ? chosen.fraction : fraction, fraction};
}

bool Viewport::isSwingingDoors() const {
    return std::ranges::any_of(doors_, [](const auto& door) { return door.second.fraction != door.second.goal; });
}

void Viewport::swingDoors(double seconds) {
    constexpr float kSwingSeconds = 0.8f;
    const float most = float(seconds) / kSwingSeconds;
    std::map<size_t, float> chosen;
    for (auto& [door, own] : doors_)
        chosen[door] = own.fraction = std::clamp(own.goal, own.fraction - most, own.fraction + most);
    for (auto& each : instances_)
        if (each.get() != pinnedInstance()) each->player.doors.chosen = chosen;
}

void Viewport::compareWith(std::optional<FrameRate> rate) {
    if (!rate && secondInstance()) instances_.pop_back();
    if (rate && !secondInstance()) {
        setPinned(false);
        instances_.push_back(std::make_unique<ViewInstance>(instance().ready, clock_, &instance()));
        history_.clear();
    }
    if (rate) instances_.back()->rate = rate;
}

void Viewport::setPinned(bool pinned) {
    if (pinned) return pin(state());
    if (pinned_) instances_.resize(1);
    pinned_.reset();
}

void Viewport::pin(ViewState pinned) {
    instances_.resize(1);
    pinned_ = std::move(pinned);
    instances_.push_back(std::make_unique<ViewInstance>(pinned_->lit.ready, clock_, &instance()));
}

void Viewport::compareInstances() {
    constexpr size_t kRemembered = 240;
    constexpr int kGain = 4;
    const Image first = instances_.front()->renderer.readPicture();
    const Image second = instances_.back()->renderer.readPicture();
    if (first.channels.size() != second.channels.size()) return;
    Image apart{first.width, first.height};
    dvec3 sums{0};
    for (size_t i = 0; i < apart.channels.size(); ++i) {
        const int gap = std::abs(first.channels[i] - second.channels[i]);
        apart.channels[i] = uint8_t(i % 4 == 3 ? 255 : std::min(kGain * gap, 255));
        if (i % 4 != 3) sums += dvec3{first.channels[i], second.channels[i], gap};
    }
    fitImage(difference_, "the instances' difference", GL_RGBA8, {apart.width, apart.height});
    difference_.write(GL_UNSIGNED_BYTE, apart.channels.data());
    history_.emplace_back(sums / (255.0 * 3 * apart.width * apart.height));
    if (history_.size() > kRemembered) history_.pop_front();
}

void Viewport::tryLamps(ViewInstance& shown) const {
    const Scene& scene = shown.ready->scene();
    shown.triedLamp = triedLamp.first == shown.ready ? triedLamp.second : nullptr;
    shown.player.lampFactors = scene.lampFactors;
    for (size_t group = 0; group < scene.lampGroups.size(); ++group)
        if (const auto tried = triedFactors.find(scene.lampGroups[group]); tried != triedFactors.end())
            shown.player.lampFactors[group] = tried->second;
}

bool Viewport::update(double seconds, ivec2 size) {
    followLevel();

    // A simulated rate shows every frame, so on a slow machine time itself slows down.
    double step = std::min(seconds, 0.5);
    for (const auto& each : instances_)
        if (each->rate) step = std::min(step, (gl::isSoftwareRenderer() ? 4 : 12) * each->rate->stepAt(clock_));
    clock_ += step;
    advanceMove(step);
    swingDoors(step);

    // A software renderer takes seconds to compile its shaders, so until then the level's loading leaves it a core.
    std::optional<tbb::global_control> sparedCore;
    if (!hasDrawn_ && gl::isSoftwareRenderer())
        sparedCore.emplace(tbb::global_control::max_allowed_parallelism, std::max(coreCount() - 1, 1));

    // The first picture is hurried too: it shows sooner, and a scene that plays never needs the slow one.
    const bool hurried = !std::exchange(hasDrawn_, true) || instance().isMoving() || bench_.isBaking() ||
                         bench_.live.preview() || secondInstance() != nullptr || triedLamp.second ||
                         !triedFactors.empty() || instance().player.blendProgress() < 1;
    scale_ = hurried ? resolution_.scale() : 1;
    const Stopwatch cost;
    bool changed = false;
    for (auto& each : instances_) {
        ViewState its = each.get() == pinnedInstance() ? pinned_.value_or(ViewState{}) : state();
        RenderSettings& settings = its.settings.render;
        settings.antiAliasing &= scale_ == 1;
        if (gl::isSoftwareRenderer()) settings.shadowSize = std::min(settings.shadowSize, 1024);
        // A processor takes as long for a probe as for several frames, so it leaves them until the picture rests.
        each->renderer.limitProbesAFrame(!gl::isSoftwareRenderer() ? 1 : hurried ? 0 : kMaxProbes);
        each->player.triedLook.reset();
        if (const auto tried = each.get() == pinnedInstance() ? std::nullopt : triedLook)
            if (const std::optional<size_t> box = findVolume(each->ready->scene(), tried->first))
                each->player.triedLook = {int(*box), tried->second};
        if (each.get() != pinnedInstance()) tryLamps(*each);
        changed |= each->advanceTo(clock_, its, cutHeight, max(ivec2{vec2{size} * scale_}, 1));
    }
    if (changed && hurried) {
        glFinish();
        resolution_.add(cost.seconds());
    }
    if (changed && secondInstance()) compareInstances();

    return changed;
}

}  // namespace lt::viewer
