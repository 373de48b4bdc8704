#include "render/playback/still.h"

#include <deque>

#include "render/lighting/reference_image.h"

namespace lt {

void drawView(Renderer& renderer, const Level& level, const Tracer& tracer, const Frame& frame,
              const Settings& settings, View view, ivec2 size, const Progress& progress) {
    renderer.draw(frame, settings.render, view, size);
    if (!needsReference(view)) return;
    const Tracer posed = tracer.withDoors(frame.doors).withLamps(frame.lampFactors);
    ReferenceImage traced{level, posed, ReferenceKind::Portal, settings, view, renderer.readSurfaces()};
    traced.addPaths(settings.reference.pixelPaths, progress);
    const FloatImage values = traced.values();
    renderer.showTraced(showsError(view) ? traced.error(values, settings.validate.minAmbient) : values, view);
}

Frame playUpTo(double time, Player& player, Renderer& renderer, const RenderSettings& settings, View view, ivec2 size,
               const Progress& progress) {
    constexpr double kRate = 60;
    constexpr float kForgottenHalvings = 12;
    constexpr int kEnoughForHistory = 4 * PseudoHdr::kSide;
    const auto halvings = [&](const Frame& frame) {
        return std::min(-std::log2(historyKept(frame, settings.timing)), 2 * kForgottenHalvings);
    };

    std::deque<Frame> remembered;
    float sinceOldest = 0;
    for (int64_t k = 0; remembered.empty() || double(k - 1) / kRate < time - 1e-9; ++k) {
        remembered.push_back(player.advanceTo(std::min(double(k) / kRate, time), settings));
        if (k > 0) sinceOldest += halvings(remembered.back());
        while (sinceOldest > kForgottenHalvings && remembered.size() > 1) {
            remembered.pop_front();
            sinceOldest = remembered.size() > 1 ? sinceOldest - halvings(remembered.front()) : 0;
        }
    }
    const Look& look = remembered.back().look;
    const bool showsHistory = view == View::Final      ? look.bloom > 0 || look.veil > 0
                              : view == View::Combined ? look.bloom > 0
                                                       : view >= View::Mixed;
    const ivec2 small = max(size * std::min(size.x, kEnoughForHistory) / size.x, 1);
    RenderSettings rough = settings;
    rough.shadowSize = std::min(settings.shadowSize, kEnoughForHistory);
    rough.antiAliasing = false;
    rough.contactShadows = false;
    rough.reflections = false;
    rough.timing = Timing::Seconds;
    float skipped = 0;
    for (size_t i = 0; showsHistory && i + 1 < remembered.size(); ++i) {
        // Old frames count for little, so one stands for several, and takes their time with it.
        Frame frame = remembered[i];
        if (i > 0) sinceOldest -= halvings(frame);
        const bool isFine = settings.history == HistoryPrecision::EightBit || i + 2 == remembered.size();
        skipped += blendSeconds(frame.step, settings.timing);
        if (i > 0 && !isFine && skipped < 0.1f * (sinceOldest - 1) * frame.look.afterglow) continue;
        frame.step = std::exchange(skipped, 0.0f);
        report(progress, "playing", float(i) / float(remembered.size()));
        renderer.draw(frame, rough, View::Stored, small);
    }
    return remembered.back();
}

}  // namespace lt
