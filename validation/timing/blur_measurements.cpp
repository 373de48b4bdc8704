// The two blurs, each at one instant of a steady motion that every rate ends a frame on.
#include "validation/timing/replay.h"
#include "validation/timing/streaks.h"

namespace lt {
namespace {

constexpr ivec2 kBlurPictureSize{256, 144};
constexpr float kStreak = 16;  ///< pixels, for our own moves
constexpr double kMaxStep = 1.0 / 15;

/// A swinging rate is caught in a slow frame.
double lastStepOf(const FrameRate& rate) {
    return rate.stepAt(0.6);
}

Measurement measurementOf(const char* effect, const FrameRate& rate, double expected) {
    return {.effect = effect,
            .rate = rate.name(),
            .fps = rate.swings ? 1 / lastStepOf(rate) : rate.fps,
            .expected = expected,
            .unit = "px"};
}

/// A camera's turn: one of the scene's at a time of its animation, or else our own.
struct Turn {
    std::string camera;
    double time = 0;
    Camera at;
    vec2 streak{0};  ///< in the picture's middle, as configured
};

/// The moments at which the scene's cameras turn steadily on the spot, fastest first.
std::vector<Turn> steadyTurns(const Replay& replay) {
    constexpr float kMaxUnsteadiness = 0.03f;  // of the streak, and well under the tolerance of a verdict
    constexpr int kMoments = 120;
    const float duration = animationSeconds(replay.scene);
    std::vector<Turn> turns;
    for (int moment = 1; moment < kMoments && duration > 0 && !replay.scene.cameras.empty(); ++moment) {
        const double time = kMaxStep + (duration - kMaxStep) * moment / kMoments;
        const std::array steps{0.0, 1.0 / 240, kMaxStep / 2, kMaxStep};
        std::vector<Pose> poses;
        poses.reserve(steps.size());
        for (const double step : steps) poses.push_back(poseAt(replay.scene, time - step));
        for (const SceneCamera& camera : replay.scene.cameras) {
            const Camera now = cameraAt(camera, poses[0]);
            const auto streakOver = [&](size_t i) {
                const vec3 seen =
                    cameraAt(camera, poses[i]).project(now.position + now.forward() * 1000.0f, kBlurPictureSize);
                return (vec2{seen} - vec2{kBlurPictureSize} / 2.0f) * float(replay.settings.shutterTime / steps[i]);
            };
            const vec2 streak = streakOver(1);
            const bool steady = std::max(distance(streak, streakOver(2)), distance(streak, streakOver(3))) <
                                kMaxUnsteadiness * length(streak);
            const bool fits = length(streak) > kStreak / 2 && length(streak) < 2 * kStreak;
            if (steady && fits && now.halfHeight == 0 &&
                distance(now.position, cameraAt(camera, poses[3]).position) < 0.001f)
                turns.push_back({camera.name, time, now, streak});
        }
    }
    std::ranges::stable_sort(turns, {}, [](const Turn& turn) { return -length(turn.streak); });
    turns.resize(std::min<size_t>(turns.size(), 3));
    return turns;
}

Frame playTurn(const Replay& replay, const Turn& turn, double step) {
    Player player{replay.level, replay.tracer};
    if (turn.camera.empty()) {
        const float radians = turn.streak.x * 2 * turn.at.halfExtent(kBlurPictureSize).y / float(kBlurPictureSize.y) *
                              float(step) / replay.settings.shutterTime;
        player.paused = true;
        player.moveCamera({turn.at.position, angleAxis(radians, turn.at.up()) * turn.at.rotation, turn.at.yFov}, true);
        player.advanceTo(0, replay.settings);
        player.moveCamera(turn.at);
    } else {
        player.chooseCamera(turn.camera);
        player.seek(turn.time - step);
        player.advanceTo(0, replay.settings);
    }
    Frame frame = player.advanceTo(step, replay.settings);
    frame.look.bloom = frame.look.veil = frame.look.haze = 0;  // they would only dilute the blur
    frame.previousPose = frame.pose;
    return frame;
}

/// The pose, with every node moved.
std::shared_ptr<const Pose> shifted(Pose pose, vec3 offset) {
    for (dmat4& placement : pose.worldFromNode) placement[3] += dvec4{offset, 0};
    return std::make_shared<Pose>(std::move(pose));
}

}  // namespace

EffectMeasurements measureCameraBlur(const Replay& replay, const std::vector<BoxViewpoint>& viewpoints) {
    if (!replay.settings.cameraBlur || replay.settings.shutterTime <= 0)
        return Replay::unmeasured("camera-blur", "", "off");
    std::vector<Turn> turns = steadyTurns(replay);
    const auto ourOwn = [&](const Camera& camera) {
        turns.push_back({.at = {camera.position, camera.rotation, 0.7f},
                         .streak = {kStreak * std::min(30 * replay.settings.shutterTime, 1.5f), 0}});
    };
    for (const SceneCamera& camera :
         std::span{replay.scene.cameras}.first(std::min<size_t>(replay.scene.cameras.size(), 2)))
        ourOwn(cameraAt(camera, poseAt(replay.scene, 0)));
    const Camera overview = overviewOf(replay.scene.bounds);
    for (const vec3 target :
         {replay.scene.bounds.centre(), replay.scene.bounds.corner(3), replay.scene.bounds.corner(6)})
        if (!replay.scene.bounds.empty()) ourOwn(lookAt(overview.position, target));
    for (const BoxViewpoint& viewpoint : std::span{viewpoints}.first(std::min<size_t>(viewpoints.size(), 3)))
        ourOwn(viewpoint.awayFromIt);

    RenderSettings still = replay.settings;
    still.cameraBlur = false;
    for (const Turn& turn : turns) {
        EffectMeasurements measured{.position = turn.at.position};
        for (const FrameRate& rate : replay.rates) {
            Measurement& m = measured.rates.emplace_back(measurementOf("camera-blur", rate, length(turn.streak)));
            const Frame frame = playTurn(replay, turn, lastStepOf(rate));
            const Luma sharp = replay.draw(frame, kBlurPictureSize, still);
            m.value = fitStreak(sharp, replay.draw(frame, kBlurPictureSize, replay.settings), normalize(turn.streak));
            m.still = replay.renderer.readPicture();
            if (!m.value) break;
        }
        if (measured.rates.back().value) return measured;
    }
    return Replay::unmeasured("camera-blur", "", "no view has detail enough");
}

// Limbs speed up and slow down within a long frame, so the character is held in one pose and slid across the sky.
EffectMeasurements measureBoneBlur(const Replay& replay) {
    if (!replay.settings.boneBlur || replay.settings.shutterTime <= 0)
        return Replay::unmeasured("bone-blur", "", "off");
    const Skeleton skeleton{replay.scene};
    if (skeleton.bones().empty()) return Replay::unmeasured("bone-blur", "", "no character");

    const Pose pose = poseAt(replay.scene, 0);
    const float size = skeleton.leadSize(pose);
    const vec3 lift{0, replay.scene.bounds.size().y + 20 * size, 0};
    const vec3 centre = skeleton.leadCentre(pose) + lift;
    const Camera camera = lookAt(centre + vec3{0, -1, 8} * size, centre, 0.14f);
    const float streak = kStreak * std::min(30 * replay.settings.shutterTime, 1.5f);
    const float speed = streak * 2 * camera.halfExtent(kBlurPictureSize).y * distance(camera.position, centre) /
                        float(kBlurPictureSize.y) / replay.settings.shutterTime;
    const auto there = shifted(pose, lift);

    RenderSettings still = replay.settings;
    still.boneBlur = false;
    EffectMeasurements measured{.position = centre - lift};
    for (const FrameRate& rate : replay.rates) {
        Player player{replay.level, replay.tracer};
        player.moveCamera(camera, true);
        player.advanceTo(0, replay.settings);
        Frame frame = player.advanceTo(lastStepOf(rate), replay.settings);
        frame.look = {.farDistance = 100 * size};
        frame.pose = there;
        frame.previousPose = shifted(pose, lift - camera.right() * (speed * frame.step));
        Measurement& m = measured.rates.emplace_back(measurementOf("bone-blur", rate, streak));
        const Luma sharp = replay.draw(frame, kBlurPictureSize, still);
        m.value = trailLength(sharp, replay.draw(frame, kBlurPictureSize, replay.settings));
        m.still = replay.renderer.readPicture();
    }
    return measured;
}

}  // namespace lt
