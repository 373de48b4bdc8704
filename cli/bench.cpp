#include "cli/bench.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "lsao/bake_file.h"
#include "scene/load.h"

namespace lt::cli {

std::string Figures::asTable() const {
    std::string table;
    for (const Row& row : rows_) {
        const int decimals = row.value == std::floor(row.value) || row.value >= 100 ? 0 : row.value >= 1 ? 2 : 3;
        table += fmt::format("{:<28}{:>12.{}f} {}\n", row.name, row.value, decimals, row.unit);
    }
    return table;
}

Json Figures::asJson() const {
    Json list = Json::array();
    for (const Row& row : rows_) list.push_back({{"name", row.name}, {"value", row.value}, {"unit", row.unit}});
    return list;
}

namespace {

auto timed(Figures& figures, const char* name, const auto& work) {
    const Stopwatch clock;
    auto result = work();
    figures.add(name, clock.seconds(), "s");
    return result;
}

Bake benchBake(const Tracer& tracer, const BakeSettings& settings, Figures& figures) {
    const gl::PassTimer timer;
    const BakeResult result = bakeAloud(tracer, settings);
    figures.add(result.generator == GeneratorKind::Sweep ? "bake/with the sweep" : "bake/with the trace",
                result.seconds, "s");
    for (const auto& [name, seconds] : timer.totals()) figures.add("bake/" + name, seconds, "s");
    figures.add("bake/bounces", result.bounces, "");
    figures.add("bake/lines", result.lines / 1e6, "M");
    figures.add("bake/file", double(encodeBake(result.bake).size()) / 1e6, "MB");
    return result.bake;
}

}  // namespace

int runBench(const Arguments& arguments) {
    const std::filesystem::path path =
        arguments.scene.empty() ? assetPath("townhouse/townhouse.glb") : std::filesystem::path{arguments.scene};
    const Settings settings = settingsFor(path, arguments);
    const std::vector<std::string> parts = choicesIn("--parts", arguments.parts, {"generators", "bake", "frame"});
    const auto wants = [&](const char* part) { return std::ranges::count(parts, part) > 0; };

    Figures figures;
    const auto scene = timed(figures, "load", [&] { return std::make_shared<Scene>(loadScene(path, settings.scene)); });
    const gl::HeadlessContext context;
    const Tracer tracer{timed(figures, "find areas", [&] { return resolveLevel(scene); })};
    figures.add("triangles", double(scene->triangleCount()), "");
    if (wants("generators")) benchGenerators(tracer, settings.bake, figures);
    if (wants("bake") || wants("frame")) {
        const Bake bake = benchBake(tracer, settings.bake, figures);
        if (wants("frame")) benchFrames(tracer, bake, settings, pictureSize(arguments.size), figures);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    figures.add("peak host memory", double(usage.ru_maxrss) / 1e3, "MB");

    if (arguments.json)
        print(formatJson({{"scene", path.string()},
                          {"renderer", gl::rendererName()},
                          {"cores", coreCount()},
                          {"figures", figures.asJson()}}));
    else
        print(fmt::format("{} on {} and {} cores\n{}", printable(path.filename().string()), gl::rendererName(),
                          coreCount(), figures.asTable()));
    return kClean;
}

}  // namespace lt::cli
