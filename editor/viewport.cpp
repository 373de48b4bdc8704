#include "editor/viewport.h"

#include "base/gl/context.h"

namespace lt::viewer {

Viewport::Viewport(const Workbench& bench) : bench_{bench}, movingReduction_{gl::isSoftwareRenderer() ? 3 : 1} {
    followLevel();
}

void Viewport::followLevel() {
    const std::shared_ptr<const ReadyLevel>& level = bench_.shown.ready;
    if (!instances_.empty() && instance().ready == level) return;
    if (instances_.empty() || instance().ready->scene().path != level->scene().path) {
        instances_.resize(1);
        instances_[0] = std::make_unique<ViewInstance>(level, clock_, nullptr);
        pinned_.reset();
        flight_.reset();
        cutHeight = kInfinity;
        return;
    }
    if (const dvec3 shift = instance().ready->scene().origin - level->scene().origin; shift != dvec3{0}) {
        setPinned(false);
        flight_.reset();
        cutHeight += float(shift.y);
    }
    for (auto& each : instances_)
        if (each.get() != pinnedInstance()) each = std::make_unique<ViewInstance>(level, clock_, std::move(*each));
}

void Viewport::chooseCamera(const std::string& name) {
    flight_.reset();
    for (auto& each : instances_) each->player.chooseCamera(name);
}

void Viewport::moveCamera(const Camera& camera, bool cut) {
    flight_.reset();
    for (auto& each : instances_) each->player.moveCamera(camera, cut);
}

void Viewport::flyTo(const Viewpoint& viewpoint) {
    flight_ = Flight{camera(), lookAt(viewpoint.eye, viewpoint.target)};
    flight_->from.halfHeight = 0;
}

void Viewport::frame(vec3 centre, float radius) {
    flyTo({centre - camera().forward() * (1.1f * std::max(radius, 0.3f) / std::sin(0.5f)), centre});
}

void Viewport::fly(double seconds) {
    constexpr float kFlightSeconds = 0.7f;
    if (!flight_) return;
    flight_->progress += float(seconds) / kFlightSeconds;
    for (auto& each : instances_)
        each->player.moveCamera(mixCameras(flight_->from, flight_->to, glm::smoothstep(0.0f, 1.0f, flight_->progress)));
    if (flight_->progress >= 1) flight_.reset();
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
    if (pinned || pinned_) instances_.resize(1);
    pinned_.reset();
    if (!pinned) return;
    pinned_ = state();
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

bool Viewport::update(double seconds, ivec2 size) {
    constexpr double kSlowest = 1.0 / 20;
    constexpr int kMaxReduction = 4;
    followLevel();
    fly(seconds);

    // A simulated rate shows every frame, so on a slow machine time itself slows down.
    double step = std::min(seconds, 0.5);
    for (const auto& each : instances_)
        if (each->rate) step = std::min(step, (gl::isSoftwareRenderer() ? 4 : 12) * each->rate->stepAt(clock_));
    clock_ += step;

    const bool hurried = instance().isMoving() || bench_.isBaking() || secondInstance() != nullptr ||
                         instance().player.blendProgress() < 1;
    reduction_ = hurried ? movingReduction_ : 1;
    const Stopwatch cost;
    bool changed = false;
    for (auto& each : instances_) {
        ViewState its = each.get() == pinnedInstance() ? pinned_.value_or(ViewState{}) : state();
        RenderSettings& settings = its.settings.render;
        settings.antiAliasing &= reduction_ == 1;
        if (gl::isSoftwareRenderer()) settings.shadowSize = std::min(settings.shadowSize, 1024);
        changed |= each->advanceTo(clock_, its, cutHeight, max(size / reduction_, 1));
    }
    if (changed && hurried) {
        glFinish();
        const double ratio = double(movingReduction_) / std::max(movingReduction_ - 1, 1);
        if (cost.seconds() > 2 * kSlowest && seconds > 2 * kSlowest)
            movingReduction_ = std::min(movingReduction_ + 1, kMaxReduction);
        else if (cost.seconds() * ratio * ratio < 0.7 * kSlowest)
            movingReduction_ = std::max(movingReduction_ - 1, 1);
    }
    if (changed && secondInstance()) compareInstances();

    return changed;
}

}  // namespace lt::viewer
