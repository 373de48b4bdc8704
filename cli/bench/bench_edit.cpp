#include <thread>
#include "base/error.h"
#include "cli/bench/bench.h"
#include "editor/viewport.h"

namespace lt::cli {

// The viewer's own workbench and viewport, with no window to wait for.
void benchEdit(const std::filesystem::path& scene, const Settings& settings, ivec2 size, Figures& figures) {
    constexpr size_t kMaxPortals = 8;
    viewer::Workbench bench{[&](const std::filesystem::path&, const Settings&) { return settings; }};
    std::optional<viewer::Viewport> viewport;
    const auto runUntil = [&](const auto& isDone) {
        do {
            std::this_thread::sleep_for(std::chrono::microseconds{200});
            bench.update(true);
            if (viewport && viewport->update(0, size)) glFinish();
        } while (!isDone() && bench.isBusy());
    };
    const auto finish = [&] { runUntil([] { return false; }); };
    bench.live.open(scene);
    finish();
    if (!bench.shown.bake) throw MachineError{bench.message};
    viewport.emplace(bench);
    finish();

    std::vector<double> shown, finished;
    const std::shared_ptr<const viewer::ReadyLevel> opened = bench.shown.ready;
    const std::vector<PortalTag>& portals = opened->scene().portals;
    for (size_t i = 0; i < portals.size(); i += (portals.size() + kMaxPortals - 1) / kMaxPortals) {
        if (!portals[i].open) continue;
        const auto before = bench.shown.ready;
        const Stopwatch clock;
        bench.live.edit("close", [&](VolumeEditor& editor) {
            editor.setKeys(refTo(opened->scene(), VolumeKind::Portal, i), {{"open", false}});
        });
        runUntil([&] { return bench.shown.ready != before; });
        shown.push_back(clock.seconds() * 1e3);
        finish();
        finished.push_back(clock.seconds() * 1e3);
        bench.live.undo();
        finish();
    }
    if (shown.empty()) return;
    std::ranges::sort(shown);
    std::ranges::sort(finished);
    figures.add("edit/portals closed", double(shown.size()), "");
    figures.add("edit/to a picture, median", shown[shown.size() / 2], "ms");
    figures.add("edit/to a picture, worst", shown.back(), "ms");
    figures.add("edit/to a finished bake, median", finished[finished.size() / 2], "ms");
}

}  // namespace lt::cli
