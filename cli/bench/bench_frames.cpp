#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "cli/bench/bench.h"
#include "render/playback/player.h"
#include "render/renderer.h"

namespace lt::cli {

// Short runs at 60 fps, spread over the scene's animation. A camera that stands is turned, or nothing would be redrawn.
void benchFrames(const Level& level, const Tracer& tracer, const Bake& bake, const Settings& settings, ivec2 size,
                 Figures& figures) {
    const int runs = gl::isSoftwareRenderer() ? 2 : 24;
    const int framesARun = gl::isSoftwareRenderer() ? 2 : 20;
    const float duration = animationSeconds(*level.scene);

    gl::takePeakBytes();
    Renderer renderer{level};
    renderer.setBake(bake);
    Player player{level, tracer};
    double clock = 0;
    const auto drawNext = [&] {
        if (duration == 0 && clock > 0) {
            Camera camera = player.frame().camera;
            camera.rotation = angleAxis(0.01f * std::cos(float(clock) * 3), vec3{0, 1, 0}) * camera.rotation;
            camera.position += (camera.right() * std::cos(float(clock) * 2) + camera.forward()) * 0.03f;
            player.moveCamera(camera);
        }
        renderer.draw(player.advanceTo(clock += 1.0 / 60, settings.render), settings.render, View::Final, size);
    };
    std::vector<std::pair<std::string, double>> passes;
    double wall = 0;
    double slowest = 0;
    for (int run = 0; run < runs; ++run) {
        player.seek(double(duration) * run / runs);
        for (int i = 0; i < 2; ++i) drawNext();
        glFinish();
        const gl::PassTimer timer;
        const Stopwatch watch;
        for (int i = 0; i < framesARun; ++i) drawNext();
        glFinish();
        wall += watch.seconds();
        double total = 0;
        for (const auto& [name, seconds] : timer.totals()) {
            const auto known = std::ranges::find(passes, name, &std::pair<std::string, double>::first);
            if (known == passes.end())
                passes.emplace_back(name, seconds);
            else
                known->second += seconds;
            total += seconds;
        }
        slowest = std::max(slowest, total / framesARun);
    }
    gl::checkErrors("drawing");

    const double toMilliseconds = 1e3 / (runs * framesARun);
    double all = 0;
    double post = 0;
    for (const auto& [name, seconds] : passes) {
        figures.add(name, seconds * toMilliseconds, "ms");
        all += seconds;
        if (name.ends_with("blur") || (name[6] >= '3' && name[6] <= '9')) post += seconds;
    }
    figures.add("frame/steps 3-9 and blurs", post * toMilliseconds, "ms");
    figures.add("frame/all passes", all * toMilliseconds, "ms");
    figures.add("frame/slowest run", slowest * 1e3, "ms");
    figures.add("frame/by the clock", wall * toMilliseconds, "ms");
    figures.add("frame/triangles drawn", double(renderer.drawnTriangles()), "");
    figures.add("frame/peak GPU memory", double(gl::takePeakBytes()) / 1e6, "MB");
}

}  // namespace lt::cli
