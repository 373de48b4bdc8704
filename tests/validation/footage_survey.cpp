// Shots of our own renderer, whose timing is right in `seconds` and wrong in `frames`, as a team would record them.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "pipeline/open_level.h"
#include "render/playback/player.h"
#include "render/renderer.h"
#include "scene/tags/tag_shapes.h"
#include "tests/support/footage.h"
#include "validation/footage/frame_reader.h"

namespace lt::test {
namespace {

constexpr ivec2 kShotSize{256, 144};

/// Only this effect is on, so it alone is wrong in `frames`.
struct Take {
    FindingKind effect;
    int slowFps, fastFps;
    double start, seconds;
    std::function<Camera(double)> path;  ///< or else the scene's own camera
    std::optional<Look> before, after;   ///< or else the scene's own looks
};

/// A level with its bake, and scene boxes that hold only what a take needs.
class Stage {
public:
    Stage(std::filesystem::path scene, Settings settings) : path_{std::move(scene)}, settings_{std::move(settings)} {
        settings_.bake.lines = 128;
        settings_.bake.bounces = 3;
        settings_.render.shadowSize = 256;
        settings_.render.antiAliasing = false;
    }

    /// Its two videos. With the variable LIGHTTIGHT_FOOTAGE they are kept in that folder, and made only once.
    std::vector<std::string> record(const Take& take, const std::string& name, Timing timing) {
        static const char* const kept = std::getenv("LIGHTTIGHT_FOOTAGE");
        static const std::filesystem::path folder = kept ? kept : scratch("");
        std::vector<std::string> files;
        for (const int fps : {take.slowFps, take.fastFps}) {
            const Timing used = fps == 30 ? Timing::Seconds : timing;  // `frames` is tuned for that rate
            const std::filesystem::path file =
                folder / fmt::format("{}-{}-{}.mp4", name, used == Timing::Frames ? "frames" : "seconds", fps);
            if (!exists(file)) film(take, used, fps, file);
            files.push_back(file.string());
        }
        return files;
    }

    const Level& level() {
        if (!opened_) {
            opened_.emplace(
                openLevel(SceneFile{path_, settings_.scene}, readSideFile(path_), scopeFor(settings_.scene)));
            bake_ = bakeLevel(*opened_->level, opened_->tracer, settings_.bake).bake;
        }
        return *opened_->level;
    }
    float ambientAt(dvec3 point) {
        level();
        return bake_.read(point, kUp).ambient;
    }

private:
    void film(const Take& take, Timing timing, int fps, const std::filesystem::path& file) {
        needOpenGl();
        Level staged = level();
        const auto scene = std::make_shared<Scene>(*staged.scene);
        if (take.before) scene->sceneBoxes = {{{"all", "", centredBox(vec3{1e4f})}, 0, *take.before}};
        for (SceneBox& box : scene->sceneBoxes) {
            if (take.effect != FindingKind::AfterglowRate) box.look.afterglow = 0;
            if (take.effect != FindingKind::TransitionRate) box.look.transition = 0;
        }
        if (take.after && take.effect == FindingKind::TransitionRate) {
            const vec3 from = take.path(take.start + 0.4).position;
            const vec3 way = take.path(take.start + take.seconds).position - from;
            std::vector<Triangle> beyond = centredBox({200, 200, 200});
            const mat3 frame = frameAround(normalize(way));
            for (Triangle& triangle : beyond)
                for (vec3& corner : triangle.corners) corner = from + frame * (corner + vec3{0, 0, 100});
            scene->sceneBoxes.push_back({{"beyond", "", beyond}, 1, *take.after});
            scene->sceneBoxes.back().look.afterglow = 0;
        }
        staged.scene = scene;
        RenderSettings settings = settings_.render;
        settings.timing = timing;
        settings.cameraBlur = settings.boneBlur = take.effect == FindingKind::BlurRate;
        const Tracer tracer{staged};
        Player player{staged, tracer};
        Renderer renderer{staged};
        renderer.setBake(bake_);
        player.seek(take.start);
        // The recordings start apart, and each has grain of its own.
        const int late = fps == take.fastFps ? fps / 10 : 0;
        VideoWriter video{file, kShotSize, fps, fmt::format("noise=alls=3:allf=t:all_seed={},{}", fps, kHud)};
        for (int k = 0; k < take.seconds * fps; ++k) {
            if (take.path) player.moveCamera(take.path(take.start + double(k) / fps));
            renderer.draw(player.advanceTo(double(k) / fps, settings), settings, View::Final, kShotSize);
            if (k >= late) video.add(renderer.readPicture());
        }
    }

    std::filesystem::path path_;
    Settings settings_;
    std::optional<OpenedLevel> opened_;
    Bake bake_;
};

struct Tally {
    int shots = 0, falseErrors = 0, refused = 0, warned = 0, shown = 0, right = 0;

    void add(Stage& stage, const Take& take, const std::string& name) {
        ++shots;
        std::string line = fmt::format("{:34} {:3} {:3}", name, take.slowFps, take.fastFps);
        for (const Timing timing : {Timing::Seconds, Timing::Frames}) {
            SceneReport report;
            const std::string refusedAs = refusal([&] { checkCaptures({stage.record(take, name, timing)}, report); });
            Kinds errors;
            line += timing == Timing::Seconds ? " | seconds:" : " | frames:";
            for (const Finding& finding : report.findings) {
                line += fmt::format(" {}", nameOf(finding.kind));
                if (finding.isError) errors.insert(finding.kind);
            }
            if (!refusedAs.empty()) line += " no verdict";
            if (timing == Timing::Seconds) {
                falseErrors += int(!errors.empty());
                refused += int(!refusedAs.empty());
                warned += int(errors.empty() && !report.findings.empty());
            } else if (shows(stage, take, name)) {
                ++shown;
                right += int(errors == Kinds{take.effect} && refusedAs.empty());
            } else {
                line += " (does not show)";
            }
        }
        fmt::print("{}\n", line);
        std::fflush(stdout);
    }

    /// Whether a twentieth of the picture is over 8 steps off for a tenth of a second, against the same rate in
    /// `seconds`.
    static bool shows(Stage& stage, const Take& take, const std::string& name) {
        const std::vector<std::string> right = stage.record(take, name, Timing::Seconds);
        const std::vector<std::string> wrong = stage.record(take, name, Timing::Frames);
        for (size_t side = 0; side < 2; ++side) {
            const std::array readers{openCapture(right[side]), openCapture(wrong[side])};
            int frames = 0;
            while (readers[0]->next() && readers[1]->next()) {
                const std::array lumas{readers[0]->picture().luma(kShotSize / 2),
                                       readers[1]->picture().luma(kShotSize / 2)};
                size_t off = 0;
                for (size_t i = 0; i < lumas[0].values.size(); ++i)
                    off += size_t(std::abs(srgbSteps(lumas[0].values[i]) - srgbSteps(lumas[1].values[i])) > 8);
                frames += int(20 * off > lumas[0].values.size());
            }
            if (10 * frames >= (side == 0 ? take.slowFps : take.fastFps)) return true;
        }
        return false;
    }
};

constexpr std::array<ivec2, 5> kRatePairs{{{30, 60}, {15, 30}, {20, 60}, {30, 60}, {24, 48}}};

std::vector<Take> tourTakes() {
    using enum FindingKind;
    return {{AfterglowRate, 15, 30, 33.8, 1.8},  {TransitionRate, 15, 30, 5.5, 4},  {BlurRate, 15, 30, 10.8, 1},
            {AfterglowRate, 30, 60, 33.8, 1.8},  {AfterglowRate, 15, 30, 21.8, 2},  {AfterglowRate, 30, 60, 28, 1.8},
            {TransitionRate, 30, 60, 38.2, 2.2}, {TransitionRate, 15, 30, 45.7, 4}, {TransitionRate, 20, 60, 52.7, 2},
            {BlurRate, 30, 60, 33.9, 0.9},       {BlurRate, 20, 60, 10.9, 0.9},     {BlurRate, 15, 30, 18, 1.5}};
}

Stage shrine() {
    const std::filesystem::path path = assetPath("shrine/shrine.glb");
    return {path, sceneSettings(path)};
}

std::string nameOf(const std::string& level, size_t number, const Take& take) {
    return fmt::format("{}-{}-{}", level, number, lt::nameOf(take.effect));
}

/// From one of a walk's eyes towards its target, with the head turning. The look makes the place's ambient a mid grey.
Take walkTake(Stage& stage, const Json& eye, size_t number) {
    using enum FindingKind;
    const FindingKind effect = std::array{AfterglowRate, TransitionRate, BlurRate}[number % 3];
    const dvec3 from = vectorOf(eye["eye"]);
    const dvec3 ahead = normalize((vectorOf(eye["target"]) - from) * dvec3{1, 0, 1});
    const auto path = [&stage, from, ahead, effect](double time) {
        const double turn = effect == TransitionRate ? 0.25 * time
                            : effect == BlurRate     ? 2 * time
                                                     : 1.2 * glm::smoothstep(0.2, 0.8, time);
        const vec3 at = from + ahead * (0.5 * time) - stage.level().scene->origin;
        return lookAt(at, at + angleAxis(float(turn), kUp) * vec3{ahead});
    };
    const ivec2 rates = kRatePairs[number % kRatePairs.size()];
    const Look look{.exposure = std::clamp(-std::log2(stage.ambientAt(from) + 1e-4f) - 0.5f, 0.0f, 11.0f),
                    .farDistance = 4,
                    .glare = 1,
                    .bloom = 0.4f,
                    .afterglow = 0.25f,
                    .transition = 0.6f};
    Look other = look;
    other.exposure += number % 2 == 0 ? 1.2f : -1.5f;
    return {effect, rates.x, rates.y, 0, effect == BlurRate ? 0.8 : effect == AfterglowRate ? 1.5 : 1.9,
            path,   look,    other};
}

}  // namespace

TEST_CASE("recordings of the shrine's tour pass in seconds and fail in frames", "[slow]") {
    Stage stage = shrine();
    Tally tally;
    // One for each effect. At 15 fps the swing is over in four frames, and the blur's fault is missed in them.
    for (const size_t i : {0, 1, 10}) tally.add(stage, tourTakes()[i], nameOf("shrine", i, tourTakes()[i]));
    CHECK((tally.falseErrors == 0 && tally.shown == 3 && tally.right == 3));
}

TEST_CASE("the footage survey", "[.][footage]") {
    const auto folder = corpus("");
    if (!folder) return;
    Tally tally;
    Stage tour = shrine();
    for (size_t i = 0; i < tourTakes().size(); ++i)
        tally.add(tour, tourTakes()[i], nameOf("shrine", i, tourTakes()[i]));
    size_t number = 0;
    for (const std::string level : {"fzk-haus", "duplex", "kit-level", "pandora", "librequake-e0m1"}) {
        Stage stage{*folder / "scenes" / (level + ".glb"), {.bake = {.cellSize = 2}}};
        const Json eyes = readJsonFile(*folder / "walks" / (level + ".json"))["eyes"];
        for (size_t i = 0; i < 6; ++i, ++number) {
            const Take take = walkTake(stage, eyes[i * eyes.size() / 6], number);
            tally.add(stage, take, nameOf(level, i, take));
        }
    }
    fmt::print(
        "{} shots. In seconds: {} with an error, {} with a warning, {} with no verdict. In frames: {} show, {} get the "
        "right kind alone.\n",
        tally.shots, tally.falseErrors, tally.warned, tally.refused, tally.shown, tally.right);
    CHECK((tally.shots >= 40 && tally.falseErrors == 0 && tally.right >= 0.95 * tally.shown));
}

}  // namespace lt::test
