#include "editor/view_instance.h"
#include <bit>
#include "render/lighting/reference_image.h"
#include "render/playback/area_looks.h"

namespace lt::viewer {

ViewInstance::ViewInstance(std::shared_ptr<const ReadyLevel> level, double clock, const ViewInstance* other)
    : ready{std::move(level)},
      player{ready->level(), ready->tracer()},
      renderer{ready->level(), ready->surfaces},
      start_{clock},
      clock_{clock} {
    if (other) takeUp(*other);
}

ViewInstance::ViewInstance(std::shared_ptr<const ReadyLevel> level, double clock, ViewInstance&& earlier)
    : ready{std::move(level)},
      player{ready->level(), ready->tracer()},
      renderer{std::move(earlier.renderer)},
      start_{clock},
      clock_{clock} {
    renderer.setLevel(ready->level(), ready->surfaces);
    takeUp(earlier);
}

void ViewInstance::takeUp(const ViewInstance& other) {
    rate = other.rate;
    player.paused = other.player.paused;
    player.doors.chosen = other.player.doors.chosen;
    player.seek(other.player.animationTime());
    const std::string& name = other.player.cameraName();
    if (const bool keepsBounds = ready->file == other.ready->file;
        std::ranges::count(player.cameraNames(), name) > 0 && (keepsBounds || name != "overview")) {
        player.chooseCamera(name);
        return;
    }
    Camera camera = other.player.steeredCamera();
    camera.position += vec3{other.ready->scene().origin - ready->scene().origin};
    player.moveCamera(camera, true);
}

bool ViewInstance::show(double clock, const ViewState& state, float cutHeight, ivec2 size) {
    const RenderSettings& settings = state.settings.render;
    const Frame before = player.frame();
    Frame frame = player.advanceTo((clock_ = clock) - start_, settings);
    frame.cutHeight = cutHeight;
    frame.triedLamp = triedLamp;
    if (std::exchange(shownLamp_, triedLamp) != triedLamp || frame.lampFactors != before.lampFactors) shown_ = {};
    const bool moves = !frame.first && (frame.camera != before.camera || frame.pose != before.pose);
    const bool wasBlurred = before.camera != before.previousCamera || before.pose != before.previousPose;
    const decltype(shown_) now{
        settings,  state.view, state.reference,
        cutHeight, size,       std::bit_cast<std::array<float, sizeof(Look) / sizeof(float)>>(frame.look)};
    const bool changed = std::exchange(shown_, now) != now || moves || wasBlurred || renderer.isRefining();
    sinceMotion_ = moves ? 0 : sinceMotion_ + frame.step;
    const bool fading =
        !showsSurfaces(state.view) && !showsGeometry(state.view) && sinceChange_ < 10 * frame.look.afterglow;
    sinceChange_ = changed ? 0 : sinceChange_ + blendSeconds(frame.step, settings.timing);
    if (changed || fading) renderer.draw(frame, settings, state.view, size);
    return changed || fading;
}

void ViewInstance::traceReference(const ViewState& state) {
    constexpr int kMaxWidth = 480;
    const SurfaceImage whole = renderer.readSurfaces();
    const int stride = (whole.size.x + kMaxWidth - 1) / kMaxWidth;
    SurfaceImage surfaces{max(whole.size / stride, 1)};
    for (int y = 0; y < surfaces.size.y; ++y) {
        for (int x = 0; x < surfaces.size.x; ++x) {
            const ivec2 at{(vec2{x, y} + 0.5f) / vec2{surfaces.size} * vec2{whole.size}};
            surfaces.pixels.push_back(whole.pixels[size_t(at.y) * whole.size.x + at.x]);
        }
    }
    reference_.start(
        [this, surfaces, state, tracer = ready->tracer().withDoors(player.frame().doors).withLamps(player.lampFactors)](
            const Progress& progress, const Task::Post& post) {
            const Settings& settings = state.settings;
            ReferenceImage image{ready->level(), tracer, state.reference, settings, state.view, surfaces};
            for (int paths = 0; paths < 4 * settings.reference.pixelPaths;) {
                const int more = std::clamp(paths / 2, 2, 32);
                image.addPaths(more, progress);
                paths += more;
                const FloatImage traced = image.values();
                post([this, view = state.view, paths,
                      values = showsError(state.view) ? image.error(traced, settings.validate.minAmbient) : traced] {
                    renderer.showTraced(values, view);
                    pathsTraced_ = paths;
                });
            }
        });
}

bool ViewInstance::advanceTo(double clock, const ViewState& state, float cutHeight, ivec2 size) {
    if (std::exchange(bake_, state.lit.bake) != state.lit.bake && bake_) {
        renderer.setBake(*bake_);
        looksFor_.reset();
        shown_ = {};
    }
    const RenderSettings& render = state.settings.render;
    if (const vec4 light{render.lampIntensity, render.sunIntensity, render.skyIntensity, render.sunElevation};
        bake_ && std::exchange(looksFor_, light) != light)
        player.areaLooks = std::make_shared<AreaLooks>(ready->level(), ready->tracer(), bake_, render);
    if (std::exchange(hidden_, state.hidden) != state.hidden) {
        renderer.hide(ready->surfaces, hidden_ ? *hidden_ : std::vector<bool>{});
        shown_ = {};
    }
    bool changed = false;
    if (const std::optional<FrameRate> simulated = rate; !simulated || !player.frame().pose)
        changed = show(clock, state, cutHeight, size);
    else
        while (clock_ + simulated->stepAt(clock_) <= clock)
            changed |= show(clock_ + simulated->stepAt(clock_), state, cutHeight, size);

    if (changed) {
        reference_.cancel();
        isTracing_ = false;
        pathsTraced_ = 0;
    } else if (const View drawn = std::get<View>(shown_);
               drawn == state.view && needsReference(drawn) && !std::exchange(isTracing_, true)) {
        traceReference(state);
    }
    const int before = pathsTraced_;
    reference_.deliver();
    return changed || pathsTraced_ != before;
}

}  // namespace lt::viewer
