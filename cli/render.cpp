#include <fmt/format.h>

#include "base/error.h"
#include "base/gl/context.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "render/playback/area_looks.h"
#include "render/playback/still.h"

namespace lt::cli {
namespace {

constexpr double kLongestPlay = 3600;
constexpr int kMostFrames = 100000;

/// How many frames the flags ask for; 0 for one picture.
int frameCount(const Arguments& arguments, const std::string& ending) {
    const bool isPicture = ending == ".png" || ending == ".exr";
    if (!(arguments.time >= 0 && arguments.time <= kLongestPlay))
        throw InputError{fmt::format("--time must be from 0 to {} seconds", kLongestPlay)};
    if (!arguments.fps && !arguments.seconds) {
        if (!isPicture)
            throw InputError{arguments.output,
                             "give a name that ends in .png or .exr, or --fps and --seconds for a folder of frames"};
        return 0;
    }
    if (isPicture)
        throw InputError{arguments.output, "--fps and --seconds write a folder of frames; give a folder's name"};
    const double fps = arguments.fps.value_or(0);
    const double seconds = arguments.seconds.value_or(0);
    if (!(fps >= 1 && fps <= 1000 && seconds > 0 && fps * seconds <= kMostFrames))
        throw InputError{
            fmt::format("give both --fps, from 1 to 1000, and --seconds, for 1 to {} frames", kMostFrames)};
    return std::max(int(std::ceil(fps * seconds - 1e-6)), 1);
}

std::filesystem::path framePath(const std::filesystem::path& folder, int index) {
    return folder / fmt::format("{:05}.png", index);
}

}  // namespace

int runRender(const Arguments& arguments) {
    Settings settings = settingsFor(arguments.scene, arguments);
    const ivec2 size = pictureSize(arguments.size);
    const View view = viewNamed(arguments.view);
    const std::string ending = lowerCase(std::filesystem::path{arguments.output}.extension().string());
    const int frames = frameCount(arguments, ending);
    const Tracer tracer{openLevel(arguments.scene, settings, arguments.bake)};
    if (const Level& level = tracer.level(); level.scene->sceneBoxes.empty() && level.inferredAreas.size() > 1 &&
                                             std::ranges::count(level.inferredAreas, false) == 1)
        settings = settingsFor(arguments.scene, arguments, {.render = {.areaLooks = true}});
    Player player{tracer};
    aimCamera(player, *tracer.level().scene, arguments);

    const gl::HeadlessContext context;
    Renderer renderer{tracer.level()};
    if (view != View::Areas && (view != View::Reference || settings.render.areaLooks)) {
        const Bake bake = bakeFor(tracer, settings, arguments);
        renderer.setBake(bake);
        player.areaLooks = looksFromBake(bake);
    }
    const Progress progress = progressLine();
    Frame frame = playUpTo(arguments.time, player, renderer, settings.render, view, size, progress);
    if (frames == 0) {
        drawView(renderer, tracer, frame, settings, view, size, progress);
        ending == ".png" ? writePng(arguments.output, renderer.readPicture())
                         : writeExr(arguments.output, renderer.readValues());
        print(printable(arguments.output) + "\n");
        return kClean;
    }
    for (int k = 0; k < frames; ++k) {
        report(progress, "rendering", float(k) / float(frames));
        if (k > 0) frame = player.advanceTo(arguments.time + k / arguments.fps.value_or(1), settings.render);
        drawView(renderer, tracer, frame, settings, view, size);
        writePng(framePath(arguments.output, k), renderer.readPicture());
    }
    if (exists(framePath(arguments.output, frames)))
        warn(fmt::format("{}: frames from {} on are left from an earlier run; remove them before you use the folder",
                         arguments.output, frames));
    print(fmt::format("{}: {} frames\n", printable(arguments.output), frames));
    return kClean;
}

}  // namespace lt::cli
