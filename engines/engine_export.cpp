#include "engines/engine_export.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <regex>

#include "base/embedded_files.h"
#include "base/error.h"
#include "base/files.h"
#include "base/platform/file_system.h"
#include "engines/glb/level_glb.h"
#include "engines/level_data.h"
#include "engines/project_files.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

/// What an engine's project is made of. Each file is under its `sources` by the path that it has in the project.
struct ProjectPlan {
    std::string sources;
    std::string addOn;                 ///< its folder
    std::string shaderExtension;       ///< for the shaders that both engines share
    std::vector<std::string> starter;  ///< the first is the one to open
};

ProjectPlan planFor(Engine engine) {
    if (engine == Engine::Three)
        return {"integrations/three/", "lighttight/", ".glsl", {"index.html", "main.js", "package.json"}};
    return {"integrations/godot/", "addons/lighttight/", ".gdshaderinc", {"project.godot", "main.tscn", "main.gd"}};
}

void addAddOn(const ProjectPlan& plan, std::vector<ProjectFile>& files) {
    for (const std::string name : {"lsao_textures", "direct_light", "look_steps"})
        files.push_back({plan.addOn + name + plan.shaderExtension, std::string{embeddedFile(name + ".glsl")}});
    for (const std::string_view path : embeddedFiles())
        if (path.starts_with(plan.sources + plan.addOn))
            files.push_back({std::string{path.substr(plan.sources.size())}, std::string{embeddedFile(path)}});
}

/// Godot would otherwise round and simplify each mesh by itself, which opens cracks between the parts of a surface.
constexpr const char* kGodotImport =
    "[remap]\n\nimporter=\"scene\"\nimporter_version=1\n\n[params]\n\nmeshes/generate_lods=false\n"
    "meshes/force_disable_compression=true\n";

/// It needs no quoting in a URL, a script or a scene file.
std::string levelNameOf(const ExportTarget& target, const SceneFile& file) {
    const std::regex needsQuoting{"[^A-Za-z0-9_-]+"};
    if (std::regex_search(target.name, needsQuoting))
        throw InputError{fmt::format("the name '{}' may have only letters, digits, '_' and '-'", target.name)};
    if (!target.name.empty()) return target.name;
    const std::string stem = file.path().stem().string();
    std::string name = std::regex_replace(stem, needsQuoting, "_");
    // Names in other alphabets would all come out alike.
    if (std::ranges::any_of(stem, [](char letter) { return uint8_t(letter) >= 0x80; }))
        name += fmt::format("{:08x}", XXH32(stem.data(), stem.size(), 0));
    return name;
}

bool isThere(const fs::path& path) {
    std::error_code unreadable;
    return exists(path, unreadable);
}

/// The folder and those above it, nearest first.
std::vector<fs::path> foldersUpFrom(const fs::path& folder) {
    std::error_code unreadable;
    std::vector<fs::path> folders{platform::realPath(absolute(folder, unreadable) / "", unreadable)};
    if (!folders[0].has_filename()) folders[0] = folders[0].parent_path();
    while (folders.back().has_relative_path()) folders.push_back(folders.back().parent_path());
    return folders;
}

/// A folder inside a Godot project gets the level alone, as the add-on must be at the top.
LevelSlot slotFor(const ExportTarget& target, const SceneFile& file) {
    const std::string name = levelNameOf(target, file);
    const std::vector<fs::path> folders = foldersUpFrom(target.folder);
    const auto game = std::ranges::find_if(folders, [](const fs::path& f) { return isThere(f / "project.godot"); });
    if (target.engine != Engine::Godot || game == folders.end() || game == folders.begin())
        return {target.folder, "levels/" + name, file.path()};
    return {*game, (folders[0].lexically_relative(*game) / name).generic_string(), file.path()};
}

/// Whether the folder is, or is served by, a web project that is not our starter.
bool isInWebProject(const fs::path& folder) {
    const std::regex webFile{R"(package\.json|node_modules|src|.*\.(html?|[cm]?[jt]sx?|vue|svelte))"};
    const std::regex servedFolder{"public|static|assets|src|www"};
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable})
        if (std::regex_match(entry.path().filename().string(), webFile)) return true;
    return std::ranges::any_of(foldersUpFrom(folder), [&](const fs::path& above) {
        return std::regex_match(above.filename().string(), servedFolder) &&
               isThere(above.parent_path() / "package.json");
    });
}

bool getsStarter(const ExportTarget& target, const LevelSlot& slot, const ProjectPlan& plan) {
    if (target.inPlace || !isSameFile(slot.project, target.folder)) return false;
    if (wasExported(slot.project, plan.starter[0])) return true;
    return target.engine == Engine::Godot ? !isThere(slot.project / plan.starter[0]) : !isInWebProject(slot.project);
}

}  // namespace

void checkExportTarget(const ExportTarget& target, const SceneFile& file) {
    if (target.folder.empty()) throw InputError{"give the folder that the project is to be in"};
    if (std::error_code unreadable; !is_directory(target.folder, unreadable)) {
        if (isThere(target.folder)) throw InputError{target.folder, "it is a file; give a folder's name"};
        checkExtension(target.folder, "a project's folder");
    }
    const LevelSlot slot = slotFor(target, file);
    checkOutput(slot.project / slot.folder / "level.glb", file.files());
    checkSlot(slot);
}

ExportResult exportForEngine(const ExportTarget& target, const SceneFile& file, const Level& level,
                             const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                             const Progress& progress) {
    using enum ProjectFile::Owner;
    checkExportTarget(target, file);
    const ProjectPlan plan = planFor(target.engine);
    const LevelSlot slot = slotFor(target, file);
    const std::string& folder = slot.folder;
    const bool isGodot = target.engine == Engine::Godot;
    std::vector<ProjectFile> files;
    if (!target.inPlace) {
        const Colliders colliders = isGodot ? Colliders::Kept : Colliders::LeftOut;
        files.push_back({folder + "/level.glb", encodeLevelGlb(file, level, tracer, colliders, progress)});
        if (isGodot) files.push_back({folder + "/level.glb.import", kGodotImport, User});
    }
    report(progress, "mapping the areas", 0);
    const auto addLight = [&](const std::string& to, LevelData data) {
        files.push_back({to + "/tables.dds", std::move(data.tables)});
        files.push_back({to + "/colors.dds", std::move(data.colors)});
        files.push_back({to + "/level.json", std::move(data.json)});
    };
    for (size_t i = 0; i < level.movingRooms.size(); ++i) {
        const Level& own = *level.movingRooms[i].level;
        addLight(fmt::format("{}/room{}", folder, i),
                 encodeLevelData(own, Tracer{own}, *bake.movingRooms.at(i).bake, settings));
    }
    addLight(folder, encodeLevelData(level, tracer, bake, settings, progress));
    addAddOn(plan, files);
    const bool hasStarter = getsStarter(target, slot, plan);
    if (hasStarter) {
        for (const std::string& path : plan.starter) {
            const std::string text{embeddedFile(plan.sources + "starter/" + path)};
            files.push_back({path, std::regex_replace(text, std::regex{"levels/NAME"}, folder), User});
        }
    }
    report(progress, "writing", 0);
    return {slot.project / (hasStarter ? plan.starter[0] : folder), hasStarter, writeProject(slot, files)};
}

}  // namespace lt
