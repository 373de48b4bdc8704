#include "cli/bench/bench.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "air/owners.h"
#include "assets/town/town.h"
#include "base/files.h"
#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "base/parallel.h"
#include "base/platform/process.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "lsao/bake_file.h"
#include "pipeline/open_level.h"
#include "scene/load.h"
#include "validation/leaks/leaks.h"

namespace lt::cli {

std::string Figures::asTable() const {
    std::string table;
    for (const Row& row : rows_) {
        const int decimals = row.value == std::floor(row.value) || row.value >= 100 ? 0 : row.value >= 1 ? 2 : 3;
        table += fmt::format("{:<34}{:>12.{}f} {}\n", row.name, row.value, decimals, row.unit);
    }
    return table;
}

Json Figures::asJson() const {
    Json list = Json::array();
    for (const Row& row : rows_) list.push_back({{"name", row.name}, {"value", row.value}, {"unit", row.unit}});
    return list;
}

double peakHostBytes() {
    return double(platform::peakMemoryBytes());
}

namespace {

auto timed(Figures& figures, const char* name, const auto& work) {
    const Stopwatch clock;
    auto result = work();
    figures.add(name, clock.seconds(), "s");
    return result;
}

/// Holds a generated town until it has been timed.
struct ScratchFile {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / fmt::format("lighttight-town-{}.glb", getpid());
    ~ScratchFile() {
        std::error_code missing;
        remove(path, missing);
    }
};

void benchLeaks(const Level& level, const Tracer& tracer, const Bake& bake, const Settings& settings,
                const std::optional<std::vector<houses::Fault>>& planted, Figures& figures) {
    std::vector<std::pair<std::string, double>> stages;
    const Stopwatch clock;
    const Progress watch = [&, shown = progressLine()](std::string_view stage, float fraction) {
        if (stages.empty() || stages.back().first != stage) stages.emplace_back(stage, clock.seconds());
        return shown(stage, fraction);
    };
    const std::vector<Finding> findings = findLeaks(level, tracer, bake, settings, watch);
    stages.emplace_back("", clock.seconds());
    figures.add("leaks/check", stages.back().second, "s");
    for (size_t i = 1; i < stages.size(); ++i)
        figures.add("leaks/" + stages[i - 1].first, stages[i].second - stages[i - 1].second, "s");
    figures.add("leaks/errors", double(std::ranges::count_if(findings, &Finding::isError)), "");
    if (!planted) return;
    const town::Score score = town::score(*planted, findings, bake.origin);
    figures.add("leaks/planted", double(planted->size()), "");
    figures.add("leaks/found", double(score.found), "");
    figures.add("leaks/false errors", double(score.falseErrors), "");
}

}  // namespace

int runBench(const BenchOptions& options) {
    const std::vector<std::string> parts = choicesIn(
        "--parts", options.parts, {"generators", "bake", "error", "leaks", "frame", "edit", "start", "infer"});
    const auto wants = [&](const char* part) { return std::ranges::count(parts, part) > 0; };
    const ivec2 size = pictureSize(options.size);
    std::filesystem::path path =
        options.scene.empty() ? assetPath("townhouse/townhouse.glb") : std::filesystem::path{options.scene};
    Settings settings = settingsFor(options.town.fraction ? "" : path, options);
    settings.cache.enabled = false;
    Figures figures;
    const ScratchFile scratch;
    std::optional<std::vector<houses::Fault>> planted;
    if (const std::optional<double> fraction = options.town.fraction) {
        const town::Town made = town::build(
            {*fraction, options.town.seed,
             options.town.faults.value_or(std::max<size_t>(std::lround(50 * *fraction), 6)), options.town.doors});
        made.scene.write(path = scratch.path);
        planted = made.faults;
        figures.add("buildings", double(made.buildings), "");
    }

    const gl::HeadlessContext context;
    if (wants("start")) benchStart(path, settings, size, figures);
    if (wants("infer")) {
        SideFile side = readSideFile(path);
        timed(figures, "infer", [&] { return inferInto(side, SceneFile{path, settings.scene}, settings); });
    }
    const bool wantsBake = wants("bake") || wants("error") || wants("leaks") || wants("frame");
    if (wantsBake || wants("generators")) {
        const Stopwatch clock;
        const SideFile side = readSideFile(path);
        const SceneFile file = timed(figures, "load", [&] { return SceneFile{path, settings.scene}; });
        const OpenedLevel opened =
            timed(figures, "find areas", [&] { return lt::openLevel(file, side, scopeFor(settings.scene)); });
        const Level& level = *opened.level;
        const Tracer& tracer = opened.tracer;
        figures.add("triangles", double(level.scene->triangleCount()), "");
        figures.add("areas", double(level.areas->names().size() - 1), "");
        figures.add("portals", double(level.areas->portals().size()), "");
        if (!wants("leaks")) forgetAir(level);  // as `bake` does
        if (wantsBake) {
            const TimedBake baked = benchBake(level, tracer, settings, clock.seconds(), figures);
            if (wants("error")) benchError(level, tracer, baked, settings.bake, figures);
            if (wants("leaks")) benchLeaks(level, tracer, baked.finished, settings, planted, figures);
            if (wants("frame")) benchFrames(level, tracer, baked.finished, settings, size, figures);
        }
        if (wants("generators")) benchGenerators(level, tracer, settings.bake, figures);
    }
    if (wants("edit")) benchEdit(path, settings, size, figures);
    figures.add("peak host memory", peakHostBytes() / 1e6, "MB");

    if (options.json)
        print(formatJson({{"scene", options.town.fraction ? "town" : path.string()},
                          {"renderer", gl::rendererName()},
                          {"cores", coreCount()},
                          {"figures", figures.asJson()}}));
    else
        print(fmt::format("{} on {} and {} cores\n{}",
                          options.town.fraction ? "the town" : printable(path.filename().string()), gl::rendererName(),
                          coreCount(), figures.asTable()));
    return kClean;
}

}  // namespace lt::cli
