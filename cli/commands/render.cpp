#include <fmt/format.h>

#include "base/error.h"
#include "base/gl/context.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "level/lights/lamp_placing.h"
#include "render/playback/area_looks.h"
#include "render/playback/still.h"
#include "scene/hints.h"

namespace lt::cli {
namespace {

constexpr double kMaxPlaySeconds = 3600;
constexpr int kMaxFrames = 100000;

/// How many frames the flags ask for; 0 for one picture.
int frameCount(const RenderOptions& options, const std::string& extension) {
    const bool isPicture = extension == ".png" || extension == ".exr";
    if (!(options.time >= 0 && options.time <= kMaxPlaySeconds))
        throw InputError{fmt::format("--time must be from 0 to {} seconds", kMaxPlaySeconds)};
    if (!options.fps && !options.seconds) {
        if (!isPicture)
            throw InputError{options.output,
                             "give a name that ends in .png or .exr, or --fps and --seconds for a folder of frames"};
        return 0;
    }
    if (isPicture)
        throw InputError{options.output, "--fps and --seconds write a folder of frames; give a folder's name"};
    checkExtension(options.output, "a folder of frames");
    const double fps = options.fps.value_or(0);
    const double seconds = options.seconds.value_or(0);
    if (!(fps >= 1 && fps <= 1000 && seconds > 0 && fps * seconds <= kMaxFrames))
        throw InputError{fmt::format("give both --fps, from 1 to 1000, and --seconds, for 1 to {} frames", kMaxFrames)};
    return std::max(int(std::ceil(fps * seconds - 1e-6)), 1);
}

std::filesystem::path framePath(const std::filesystem::path& folder, int index) {
    return folder / fmt::format("{:05}.png", index);
}

}  // namespace

int runRender(const RenderOptions& options) {
    Settings settings = settingsFor(options.scene, options);
    const ivec2 size = pictureSize(options.size);
    const View view = viewNamed(options.camera.view);
    const std::string extension = lowerCase(std::filesystem::path{options.output}.extension().string());
    const int frames = frameCount(options, extension);
    const SceneFile file{options.scene, settings.scene};
    for (int k = 0; k < std::max(frames, 1); ++k) {
        const std::filesystem::path output =
            frames == 0 ? std::filesystem::path{options.output} : framePath(options.output, k);
        if (std::error_code unreadable; !exists(output, unreadable)) continue;
        protectInputs(output, file, options);
        checkOutput(output, std::array<std::filesystem::path, 1>{options.bake});
    }
    const OpenedLevel opened = openLevel(file, settings, options.bake);
    const Level& level = *opened.level;
    const Tracer& tracer = opened.tracer;
    if (level.scene->sceneBoxes.empty() && countAllAreas(level) > 1 &&
        std::ranges::count(level.inferredAreas, false) == 1)
        settings = settingsFor(options.scene, options, {.render = {.areaLooks = true}});
    Player player{level, tracer};
    aimCamera(player, *level.scene, options.camera);
    player.doors.chosen = chosenDoors(options.open, *level.areas, &level);
    player.lampFactors = lampFactorsFor(options.lamps, *level.scene);

    const gl::HeadlessContext context;
    if (const auto hint = textureHint(*level.scene)) warn(options.scene + ": " + *hint);
    Renderer renderer{level};
    for (const std::string& warning : level.scene->imageWarnings())
        if (std::ranges::count(level.warnings, warning) == 0) warn(options.scene + ": " + warning);
    const bool showsBake = view != View::Areas && (!showsGeometry(view) || view == View::WorkLight);
    const bool showsColor = !showsAmbient(view) || settings.render.areaLooks;
    std::shared_ptr<const Bake> bake;
    if (showsBake && (view != View::Reference || settings.render.areaLooks)) {
        bake = std::make_shared<Bake>(bakeFor(opened, settings, options.bake,
                                              showsColor ? std::optional{LayerChoice::All} : std::nullopt, nullptr,
                                              options.time));
        renderer.setBake(*bake);
        player.areaLooks = std::make_shared<AreaLooks>(level, tracer, bake, settings.render);
    }
    const Progress progress = progressLine();
    Frame frame = playUpTo(options.time, player, renderer, settings.render, view, size, progress);
    if (frames == 0) {
        drawView(renderer, level, tracer, frame, settings, view, size, progress);
        extension == ".png" ? writePng(options.output, renderer.readPicture())
                            : writeExr(options.output, renderer.readValues());
        print(printable(options.output) + "\n");
        return kClean;
    }
    double litAt = options.time;
    for (int k = 0; k < frames; ++k) {
        report(progress, "rendering", float(k) / float(frames));
        const double time = options.time + k / options.fps.value_or(1);
        if (bake && showsColor && !lampsStayInTheirAreas(level, time, litAt)) {
            Bake relit = *bake;
            bakeColorWithProgress(relit, level, tracer, settings, LayerChoice::Lamps, litAt = time);
            renderer.setBake(relit);
        }
        if (k > 0) frame = player.advanceTo(time, settings.render);
        drawView(renderer, level, tracer, frame, settings, view, size);
        writePng(framePath(options.output, k), renderer.readPicture());
    }
    if (exists(framePath(options.output, frames)))
        warn(fmt::format("{}: frames from {} on are left from an earlier run; remove them before you use the folder",
                         options.output, frames));
    print(fmt::format("{}: {} frames\n", printable(options.output), frames));
    return kClean;
}

}  // namespace lt::cli
