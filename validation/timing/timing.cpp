#include "validation/timing/timing.h"

#include <fmt/format.h>
#include "validation/timing/replay.h"

namespace lt {

std::vector<FrameRate> standardRates() {
    return {{15}, {30}, {60}, {120}, {240}, {.fps = 30, .swings = true, .hitches = true}};
}

void checkTiming(const Level& level, const Tracer& tracer, SceneReport& report, const Progress& progress,
                 const std::vector<FrameRate>& rates) {
    const Scene& scene = *level.scene;
    Renderer renderer{level};  // with no bake: timing does not depend on the light
    Replay replay{level, tracer, scene, renderer, report.settings.render, rates};
    replay.settings.antiAliasing = false;
    replay.settings.areaLooks = false;
    replay.settings.reflections = false;
    replay.settings.shadowSize = 256;
    const std::vector<BoxViewpoint> viewpoints = findBoxViewpoints(level, tracer, SceneBoxes{scene.sceneBoxes});

    SceneReport own{.settings = report.settings};
    const int boxes = int(scene.sceneBoxes.size());
    for (const auto& [effect, measure] :
         {std::pair{"afterglow", &measureAfterglow}, {"transition", &measureTransition}}) {
        if (boxes == 0) judge(Replay::unmeasured(effect, "", "no scene boxes"), own);
        for (int box = 0; box < boxes; ++box) {
            lt::report(progress, std::string{"timing the "} + effect, float(box) / float(boxes));
            judge(measure(replay, box, viewpoints), own);
        }
    }
    lt::report(progress, "timing the blurs", 0);
    judge(measureCameraBlur(replay, viewpoints), own);
    judge(measureBoneBlur(replay), own);

    rankAndName(own.findings, scene.origin);
    report.findings.insert(report.findings.end(), own.findings.begin(), own.findings.end());
    report.timing = std::move(own.timing);
}

std::optional<std::string> whyNothingWasTimed(const std::vector<Measurement>& timing) {
    std::vector<std::string> causes;
    std::set<std::string> effects;
    for (const Measurement& m : timing) {
        if (m.value || m.isCompared) return {};
        if (effects.insert(m.effect).second) causes.push_back(fmt::format("{}: {}", m.effect, m.status));
    }
    return fmt::format("the timing check measured nothing ({})", fmt::join(causes, "; "));
}

}  // namespace lt
