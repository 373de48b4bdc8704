#include "viewer/lane.h"

#include "render/area_looks.h"

#include <bit>

namespace lt::viewer {

void Lane::setBake(const Bake& bake) {
    renderer.setBake(bake);
    player.areaLooks = looksFromBake(bake);
    shown_ = {};
}

bool Lane::show(double clock, const RenderSettings& settings, View view, ivec2 size) {
    const Frame before = player.frame();
    const Frame& frame = player.advanceTo(clock_ = clock, settings);
    const bool moves = frame.camera != before.camera || frame.pose != before.pose;
    const bool wasBlurred = before.camera != before.previousCamera || before.pose != before.previousPose;
    const decltype(shown_) now{settings, view, size, std::bit_cast<std::array<float, 9>>(frame.look)};
    const bool changed = std::exchange(shown_, now) != now || moves || wasBlurred;
    sinceMotion_ = moves ? 0 : sinceMotion_ + frame.step;
    const bool fading = !showsSurfaces(view) && sinceChange_ < 10 * frame.look.afterglow;
    sinceChange_ = changed ? 0 : sinceChange_ + blendSeconds(frame.step, settings.timing);
    if (changed || fading) renderer.draw(frame, settings, view, size);
    return changed || fading;
}

bool Lane::advanceTo(double clock, const RenderSettings& settings, View view, ivec2 size) {
    if (!rate || renderer.picture().id() == 0) return show(clock, settings, view, size);
    bool changed = false;
    while (clock_ + rate->stepAt(clock_) <= clock) changed |= show(clock_ + rate->stepAt(clock_), settings, view, size);
    return changed;
}

}  // namespace lt::viewer
