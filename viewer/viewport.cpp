#include "viewer/viewport.h"

#include "base/gl/context.h"
#include "render/reference_image.h"

namespace lt::viewer {

Viewport::Viewport(const Workbench& bench) : bench_{bench}, movingReduction_{gl::isSoftwareRenderer() ? 3 : 1} {
    followLevel();
}

void Viewport::followLevel() {
    if (tracer_ != bench_.tracer) {
        // A reload keeps the camera; the origin may have moved.
        std::optional<Camera> kept;
        if (tracer_ && tracer_->level().scene->path == bench_.tracer->level().scene->path) {
            kept = camera();
            kept->position += vec3{tracer_->level().scene->origin - bench_.tracer->level().scene->origin};
        }
        lanes_.clear();
        tracer_ = bench_.tracer;
        lanes_.emplace_back(*tracer_);
        if (kept) moveCamera(*kept, true);
        clock_ = 0;
        bake_ = nullptr;
        flight_.reset();
    }
    if (std::exchange(bake_, bench_.bake) != bench_.bake && bake_)
        for (Lane& each : lanes_) each.setBake(*bake_);
}

void Viewport::chooseCamera(const std::string& name) {
    flight_.reset();
    for (Lane& each : lanes_) each.player.chooseCamera(name);
}

void Viewport::moveCamera(const Camera& camera, bool cut) {
    flight_.reset();
    for (Lane& each : lanes_) each.player.moveCamera(camera, cut);
}

void Viewport::flyTo(const Viewpoint& viewpoint) {
    flight_ = Flight{camera(), lookAt(viewpoint.eye, viewpoint.target)};
    flight_->from.halfHeight = 0;
}

void Viewport::fly(double seconds) {
    constexpr float kFlightSeconds = 0.7f;
    if (!flight_) return;
    flight_->progress += float(seconds) / kFlightSeconds;
    for (Lane& each : lanes_)
        each.player.moveCamera(mixCameras(flight_->from, flight_->to, glm::smoothstep(0.0f, 1.0f, flight_->progress)));
    if (flight_->progress >= 1) flight_.reset();
}

void Viewport::orbit(vec2 turn) {
    for (Lane& each : lanes_)
        if (FollowCamera* follower = each.player.follower()) follower->orbit(turn);
}

void Viewport::setPaused(bool paused) {
    for (Lane& each : lanes_) each.player.paused = paused;
}

void Viewport::seek(double time) {
    for (Lane& each : lanes_) each.player.seek(time);
}

void Viewport::compareWith(std::optional<FrameRate> rate) {
    if (!rate && secondLane()) lanes_.pop_back();
    if (rate && !secondLane()) {
        const Player& first = lane().player;
        Lane& second = lanes_.emplace_back(*tracer_);
        if (bake_) second.setBake(*bake_);
        second.player.advanceTo(clock_, bench_.settings.render);
        second.player.seek(first.animationTime());
        first.cameraName().empty() ? second.player.moveCamera(camera(), true)
                                   : second.player.chooseCamera(first.cameraName());
        second.player.paused = first.paused;
        history_.clear();
    }
    if (rate) lanes_.back().rate = rate;
}

void Viewport::compareLanes() {
    constexpr size_t kRemembered = 240;
    constexpr int kGain = 4;
    const Image first = lanes_.front().renderer.readPicture();
    const Image second = lanes_.back().renderer.readPicture();
    if (first.channels.size() != second.channels.size()) return;
    Image apart{first.width, first.height};
    dvec3 sums{0};
    for (size_t i = 0; i < apart.channels.size(); ++i) {
        const int gap = std::abs(first.channels[i] - second.channels[i]);
        apart.channels[i] = uint8_t(i % 4 == 3 ? 255 : std::min(kGain * gap, 255));
        if (i % 4 != 3) sums += dvec3{first.channels[i], second.channels[i], gap};
    }
    fitImage(difference_, "the lanes' difference", GL_RGBA8, {apart.width, apart.height});
    difference_.write(GL_UNSIGNED_BYTE, apart.channels.data());
    history_.emplace_back(sums / (255.0 * 3 * apart.width * apart.height));
    if (history_.size() > kRemembered) history_.pop_front();
}

void Viewport::traceReference() {
    constexpr int kWidest = 480;
    tracing_ = referenceKind;
    const SurfaceImage whole = lane().renderer.readSurfaces();
    const int stride = (whole.size.x + kWidest - 1) / kWidest;
    SurfaceImage surfaces{max(whole.size / stride, 1)};
    for (int y = 0; y < surfaces.size.y; ++y) {
        for (int x = 0; x < surfaces.size.x; ++x) {
            const ivec2 at{(vec2{x, y} + 0.5f) / vec2{surfaces.size} * vec2{whole.size}};
            surfaces.pixels.push_back(whole.pixels[size_t(at.y) * whole.size.x + at.x]);
        }
    }
    reference_.start([this, surfaces, tracer = tracer_, settings = bench_.settings, kind = referenceKind, shown = view](
                         const Progress& progress, const Task::Post& post) {
        const Reference reference{*tracer, kind, settings.bake};
        ReferenceImage image{reference, surfaces};
        for (int paths = 0; paths < 4 * settings.reference.pixelPaths;) {
            const int more = std::clamp(paths / 2, 2, 32);
            image.addPaths(more, progress);
            paths += more;
            const FloatImage ambient = image.ambient();
            post([this, shown, paths,
                  values = shown == View::Error ? image.error(ambient, settings.validate.minAmbient) : ambient] {
                lane().renderer.showTraced(values, shown);
                pathsTraced_ = paths;
            });
        }
    });
}

bool Viewport::update(double seconds, ivec2 size) {
    constexpr double kSlowest = 1.0 / 20;
    constexpr int kMostReduction = 4;
    followLevel();
    fly(seconds);

    // A simulated rate shows every frame, so on a slow machine time itself slows down.
    double step = std::min(seconds, 0.5);
    for (const Lane& each : lanes_)
        if (each.rate) step = std::min(step, (gl::isSoftwareRenderer() ? 4 : 12) * each.rate->stepAt(clock_));
    clock_ += step;

    const bool hurried =
        lane().isMoving() || bench_.isBaking() || secondLane() != nullptr || lane().player.blendProgress() < 1;
    reduction_ = hurried ? movingReduction_ : 1;
    RenderSettings settings = bench_.settings.render;
    settings.antiAliasing &= reduction_ == 1;
    if (gl::isSoftwareRenderer()) settings.shadowSize = std::min(settings.shadowSize, 1024);

    const Stopwatch cost;
    bool changed = false;
    for (Lane& each : lanes_) changed |= each.advanceTo(clock_, settings, view, max(size / reduction_, 1));
    if (changed && hurried) {
        glFinish();
        const double ratio = double(movingReduction_) / std::max(movingReduction_ - 1, 1);
        if (cost.seconds() > 2 * kSlowest && seconds > 2 * kSlowest)
            movingReduction_ = std::min(movingReduction_ + 1, kMostReduction);
        else if (cost.seconds() * ratio * ratio < 0.7 * kSlowest)
            movingReduction_ = std::max(movingReduction_ - 1, 1);
    }
    if (changed && secondLane()) compareLanes();

    if (changed || tracing_ != referenceKind) {
        reference_.cancel();
        tracing_.reset();
        pathsTraced_ = 0;
    }
    if (needsReference(view) && !tracing_ && !changed) traceReference();
    const int before = pathsTraced_;
    reference_.deliver();
    return changed || pathsTraced_ != before;
}

}  // namespace lt::viewer
