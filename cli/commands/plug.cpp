#include <fmt/format.h>

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "scene/gltf/export.h"
#include "scene/gltf/gltf_container.h"
#include "validation/known/accepted.h"
#include "validation/leaks/leaks.h"
#include "validation/plugs/plugs.h"

namespace lt::cli {
namespace {

/// A new folder among the system's temporary files, which goes with all that is in it.
struct TemporaryFolder {
    TemporaryFolder() {
        do {
            path = std::filesystem::temp_directory_path() / fmt::format("lighttight-{:x}", std::random_device{}());
        } while (!create_directory(path));
        permissions(path, std::filesystem::perms::owner_all);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        remove_all(path, ignored);
    }

    std::filesystem::path path;
};

std::vector<Finding> leaksToPlug(const OpenedLevel& opened, const SideFile& side, const Settings& settings) {
    const Bake bake = bakeFor(opened, settings, {}, LayerChoice::Lamps);
    std::vector<Finding> findings = findLeaks(*opened.level, opened.tracer, bake, settings, progressLine());
    markAccepted(findings, side, Landmarks{*opened.level});
    return findings;
}

/// The open cracks of a file that has been written, and the origin of their positions.
std::pair<std::vector<Finding::Occurrence>, dvec3> cracksLeftIn(const std::filesystem::path& path,
                                                                const Settings& settings) {
    const SceneFile file{path, settings.scene};
    const SideFile side = readSideFile(path);
    const OpenedLevel opened = lt::openLevel(file.tagged(side), side, scopeFor(settings.scene), progressLine(),
                                             {Cache{settings.cache}, file, side});
    return {openCracksOf(leaksToPlug(opened, side, settings)), opened.level->scene->origin};
}

}  // namespace

int runPlug(const PlugOptions& options) {
    const Settings settings = settingsFor(options.scene, options);
    const SceneFile file{options.scene, settings.scene};
    checkExportPath(file, options.output, options.overwrite);
    const SideFile side = readSideFile(options.scene);
    const Scene tagged = tagScene(file, side);
    if (const auto cause = whyNothingToCheck(tagged, settings.validate))
        throw InputError{options.scene, "there is nothing to check: " + *cause};
    const OpenedLevel opened = openLevel(tagged, side, settings, {Cache{settings.cache}, file, side});
    std::vector<Finding> findings = leaksToPlug(opened, side, settings);
    if (!options.findings.empty()) findings = withOnlyCracks(std::move(findings), options.findings);
    const std::vector<Plug> plugs = makePlugs(opened.tracer, findings, progressLine());
    const auto addTo = [&](Json& gltf) { addPlugs(gltf, plugs, *opened.level->scene); };

    // The plugs are checked in the whole level, also where they are written alone.
    const TemporaryFolder scratch;
    const std::filesystem::path whole =
        options.onlyPlugs ? scratch.path / "plugged.glb" : std::filesystem::path{options.output};
    std::ranges::for_each(exportScene(file, side, whole, TagStyle::Extensions, addTo), warn);
    if (options.onlyPlugs) {
        Json gltf{{"asset", {{"version", "2.0"}, {"generator", "Lighttight"}}},
                  {"scene", 0},
                  {"scenes", Json::array({Json::object()})}};
        addTo(gltf);
        const bool isBinary = lowerCase(std::filesystem::path{options.output}.extension().string()) == ".glb";
        writeFileAtomically(options.output, isBinary ? encodeGlb(gltf, {}) : formatJson(gltf));
    }
    const std::vector<Finding::Occurrence> asked = openCracksOf(findings);
    const auto [left, origin] =
        plugs.empty() ? std::pair{asked, opened.level->scene->origin} : cracksLeftIn(whole, settings);

    print(fmt::format("{}: {}\n", printable(options.output), counted(plugs.size(), "plug")));
    constexpr float kSamePlace = 0.1f;
    bool isAnyOpen = false;
    for (const Finding::Occurrence& crack : left) {
        const dvec3 at = dvec3{crack.position} + origin;
        const auto isThere = [&](const Finding::Occurrence& place) {
            return place.bounds.grown(kSamePlace).contains(vec3{at - opened.level->scene->origin});
        };
        if (!options.findings.empty() && std::ranges::none_of(asked, isThere)) continue;
        isAnyOpen = true;
        print(fmt::format("{} is still open, in '{}' at {:.2f}, {:.2f}, {:.2f}; 'validate' says how to close it\n",
                          crack.id, printable(crack.area), at.x, at.y, at.z));
    }
    return isAnyOpen ? kFoundErrors : kClean;
}

}  // namespace lt::cli
