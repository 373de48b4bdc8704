#include "render/playback/player.h"

#include <fmt/format.h>

#include "base/error.h"
#include "level/zoning/moving_rooms.h"

namespace lt {
namespace {

using Change = std::function<float(const Pose&, const Pose&)>;

/// In metres; a turn counts for what it sweeps at a room's distance.
float changeBetween(const Camera& a, const Camera& b) {
    return distance(a.position, b.position) +
           5 * std::max(distance(a.forward(), b.forward()), distance(a.up(), b.up()));
}

/// Whether something jumps between two times, at a step key or a baked cut. Halving the time halves a motion, and
/// leaves a jump whole.
bool jumps(const Scene& scene, double from, double to, const Change& change) {
    constexpr double kInstant = 1e-4;
    constexpr float kFastestMotion = 200;  // metres a second
    Pose first = poseAt(scene, from);
    Pose last = poseAt(scene, to);
    while (to - from > kInstant) {
        const double middle = (from + to) / 2;
        Pose between = poseAt(scene, middle);
        if (change(first, between) > change(between, last)) {
            last = std::move(between);
            to = middle;
        } else {
            first = std::move(between);
            from = middle;
        }
    }
    return change(first, last) > kFastestMotion * kInstant;
}

}  // namespace

Player::Player(const Level& level, const Tracer& tracer)
    : doors{level}, level_{level}, tracer_{tracer}, scene_{*level.scene}, skeleton_{scene_}, boxes_{scene_.sceneBoxes} {
    lampFactors = scene_.lampFactors;
    chooseCamera(cameraNames().front());
}

std::vector<std::string> Player::cameraNames() const {
    std::vector<std::string> names;
    names.reserve(scene_.cameras.size() + 2);
    for (const SceneCamera& camera : scene_.cameras) names.push_back(camera.name);
    if (!skeleton_.bones().empty()) names.emplace_back("follow");
    names.emplace_back("overview");
    return names;
}

void Player::chooseCamera(const std::string& name, const std::vector<std::string>& otherNames) {
    std::vector<std::string> names = cameraNames();
    size_t index = std::ranges::find(names, name) - names.begin();
    if (const auto lens = std::ranges::find(scene_.cameras, name, &SceneCamera::lensName);
        index == names.size() && lens != scene_.cameras.end())
        index = lens - scene_.cameras.begin();
    if (index == names.size()) {
        names.insert(names.begin(), otherNames.begin(), otherNames.end());
        throw InputError{scene_.path, fmt::format("it has no camera '{}'; use one of {:.300}", name,
                                                  fmt::format("{}", fmt::join(names, ", ")))};
    }
    moveCamera(overviewOf(scene_.bounds), true);
    cameraName_ = names[index];
    if (index < scene_.cameras.size())
        sceneCamera_ = &scene_.cameras[index];
    else if (index + 1 < names.size())
        follower_.emplace(
            tracer_, [this](double time) { return skeleton_.leadCentre(poseAt(scene_, time)); },
            skeleton_.leadSize(restPose(scene_)), animationTime());
}

void Player::moveCamera(const Camera& camera, bool cut) {
    freeCamera_ = camera;
    freeCamera_.near = 0;
    sceneCamera_ = nullptr;
    follower_.reset();
    cameraName_.clear();
    cut_ |= cut;
}

void Player::seek(double animationTime) {
    lag_ = clock_ - animationTime;
    frame_.pose = nullptr;
    cut_ = true;
    if (follower_) chooseCamera(std::string{cameraName_});
}

const Frame& Player::advanceTo(double clock, const RenderSettings& settings) {
    const double before = animationTime();
    frame_.first = frame_.previousPose == nullptr;
    frame_.step = frame_.first ? 0 : float(clock - clock_);
    if (paused) lag_ += clock - clock_;
    clock_ = clock;
    frame_.lampFactors = lampFactors;
    if (frame_.step > 0 || cut_) moveThings(before, settings);
    blendLook(before, settings);
    cut_ = false;
    return frame_;
}

void Player::moveThings(double before, const RenderSettings& settings) {
    Frame& f = frame_;
    const double now = animationTime();
    const bool animated = !scene_.animations.empty() && !paused;
    f.previousCamera = f.camera;
    f.previousPose = f.pose;
    if (animated || !f.pose || posedDoors_ != doors.chosen) {
        Pose pose = poseAt(scene_, now);
        f.doors = doors.drive(pose);
        f.ridingDoors = doors.ridingFractions();
        f.pose = std::make_shared<Pose>(std::move(pose));
        posedDoors_ = doors.chosen;
    }
    f.camera = sceneCamera_ ? cameraAt(*sceneCamera_, *f.pose)
               : follower_  ? follower_->advanceTo(now, settings.cameraGuard)
                            : freeCamera_;
    f.motionSeconds = f.step;

    // Only a sudden start can be a jump, so the search is rare.
    const auto jumped = [&](float& lastSpeed, const Change& change) {
        const float speed = change(*f.previousPose, *f.pose) / f.step;
        const bool jump = speed > 1.5f * lastSpeed && jumps(scene_, before, now, change);
        lastSpeed = jump ? 0 : speed;
        return jump;
    };
    const Change ofCamera = [&](const Pose& a, const Pose& b) {
        return changeBetween(cameraAt(*sceneCamera_, a), cameraAt(*sceneCamera_, b));
    };
    const Change ofBones = [&](const Pose& a, const Pose& b) {
        float most = 0;
        for (const Bone& bone : skeleton_.bones())
            most = std::max(
                {most, distance(bone.endAt(0, a), bone.endAt(0, b)), distance(bone.endAt(1, a), bone.endAt(1, b))});
        return 2 * most / skeleton_.leadSize(a);  // as if it were a person's size
    };
    const bool cameraJumped =
        !cut_ && (follower_ ? follower_->snapped() : sceneCamera_ && animated && jumped(cameraSpeed_, ofCamera));
    if (cut_ || cameraJumped) f.previousCamera = f.camera;
    if (cut_ || (animated && jumped(boneSpeed_, ofBones))) f.previousPose = f.pose;
}

Player::Spot Player::spotAt(vec3 point, int current, const RenderSettings& settings) const {
    const int box = boxes_.choose(point, current);
    const bool byArea = box == SceneBoxes::kNone && settings.areaLooks;
    if (!byArea) return {box};
    const std::vector<Ride> rides = ridesIn(level_, *frame_.pose);
    if (const auto riding = findRide(rides, point))
        return {box, rides[riding->first].outerOf(riding->second.area), true};
    return {box, level_.areas->placeAt(point).area, true};
}

Look Player::lookOf(Spot spot) const {
    if (triedLook && triedLook->first == spot.box) return triedLook->second;
    if (spot.box != SceneBoxes::kNone) return scene_.sceneBoxes[spot.box].look;
    return areaLooks && spot.isByArea ? areaLooks->at(spot.area, picker_, frame_.doors) : Look{};
}

vec3 Player::pickerIn(const Pose& pose) const {
    return follower_      ? skeleton_.leadCentre(pose)
           : sceneCamera_ ? cameraAt(*sceneCamera_, pose).position
                          : freeCamera_.position;
}

void Player::blendLook(double before, const RenderSettings& settings) {
    const Spot spot = spotAt(pickerIn(*frame_.pose), cut_ ? SceneBoxes::kNone : spot_.box, settings);
    float seconds = blendSeconds(frame_.step, settings.timing);
    if (frame_.first) {
        spot_ = spot;
    } else if (spot != spot_) {
        // The blend starts when the edge was crossed, and not at whichever frame came next.
        vec2 crossing{0, 1};
        for (int i = 0; i < 10 && settings.timing == Timing::Seconds && !cut_ && (follower_ || sceneCamera_); ++i) {
            const float middle = (crossing.x + crossing.y) / 2;
            const vec3 picker = pickerIn(poseAt(scene_, glm::mix(before, animationTime(), double(middle))));
            if (spotAt(picker, spot_.box, settings) == spot_)
                crossing.x = middle;
            else
                crossing.y = middle;
        }
        blend_.advance(lookOf(spot_), seconds * crossing.x);
        blend_.restart(blend_.towards(lookOf(spot_)));
        seconds *= 1 - crossing.x;
        if (frame_.hazeVolumes[0].share > frame_.hazeVolumes[1].share)
            fadingHaze_ = frame_.hazeVolumes[0].unitFromWorld;
        spot_ = spot;
    }
    picker_ = pickerIn(*frame_.pose);
    const Look target = lookOf(spot_);
    blend_.advance(target, seconds);
    frame_.look = blend_.towards(target);
    placeHaze(target.haze * blend_.progress());
}

// Each box's haze stays in its own air, so the one behind clears as the new one thickens.
void Player::placeHaze(float ownHaze) {
    const bool isInBox = spot_.box != SceneBoxes::kNone;
    const float share = frame_.look.haze > 0 ? std::min(ownHaze / frame_.look.haze, 1.0f) : 0;
    frame_.hazeVolumes = {{{isInBox ? boxes_.unitFromWorld(spot_.box) : mat4{0}, share},
                           {fadingHaze_, frame_.look.haze > 0 ? 1 - share : 0}}};
}

}  // namespace lt
