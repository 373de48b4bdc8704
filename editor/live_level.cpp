#include "editor/live_level.h"
#include <fmt/core.h>
#include "base/error.h"
#include "base/parallel.h"
#include "base/platform/file_system.h"
#include "level/lights/lamp_placing.h"
#include "pipeline/preview_level.h"
#include "scene/gltf/export.h"
#include "scene/hints.h"
#include "validation/plugs/plugs.h"

namespace lt::viewer {
namespace {

namespace fs = std::filesystem;

constexpr double kSecondsBetweenFileLooks = 0.5;
/// A level that opens sooner than this is shown whole, with no flash of a preview.
constexpr double kSecondsBeforePreview = 0.5;

std::pair<fs::file_time_type, uintmax_t> stampOf(const fs::path& path) {
    std::error_code missing;
    return {platform::changeTime(path), file_size(path, missing)};
}

void addInferred(SideFile& side, const ReadyLevel& level) {
    if (const auto& inference = level.inference()) addVolumes(side, level.scene(), inference->volumes);
}

Recipe recipeOf(const SceneSettings& settings, const SideFile& side) {
    return {settings, side.nodes, side.volumes, side.lamps, side.lampGroups};
}

/// The level by a recipe that differs from its own in no more than the lamps. Its zoning stays, so this is quick.
std::optional<OpenedLevel> relit(const ReadyLevel& old, const Recipe& wanted, const Scene& tagged) {
    if (wanted.nodes != old.recipe.nodes || wanted.volumes != old.recipe.volumes ||
        tagged.warnings != old.scene().warnings || !old.level().movingRooms.empty())
        return {};
    auto scene = std::make_shared<Scene>(tagged);
    if (const auto& inference = old.inference()) addVolumes(*scene, inference->volumes, wanted.volumes.size());
    OpenedLevel opened{withOtherLamps(old.level(), std::move(scene))};
    opened.inference = old.inference();
    return opened;
}

SceneFile sourceForExport(const fs::path& source, const SceneSettings& settings, const fs::path& output) {
    if (isSameFile(source, output))
        throw InputError{output, "that is the scene itself; choose another name, or Save to keep the edits beside it"};
    SceneFile file{source, settings};
    checkExportPath(file, output, false);
    return file;
}

}  // namespace

bool Recipe::isOf(const Document& document) const {
    const SideFile& side = document.side();
    return settings == document.settings().scene && nodes == side.nodes && volumes == side.volumes &&
           lamps == side.lamps && lampGroups == side.lampGroups;
}

ReadyLevel::ReadyLevel(std::shared_ptr<const SceneFile> source, Recipe madeBy, OpenedLevel resolved,
                       const ReadyLevel* earlier)
    : file{std::move(source)}, recipe{std::move(madeBy)}, opened{std::move(resolved)} {
    inParallel(
        [&] {
            surfaces = earlier ? listSurfaces(level(), earlier->level(), earlier->surfaces) : listSurfaces(level());
        },
        [&] { hints = exportHints(scene()); }, [&] { sceneHash = level().sceneHash(); });
}

const Landmarks& ReadyLevel::landmarks() const {
    std::call_once(landmarksFound_, [&] { landmarks_ = Landmarks{level()}; });
    return landmarks_;
}

Recipe LiveLevel::recipe() const {
    return recipeOf(document_->settings().scene, document_->side());
}

LiveLevel::State LiveLevel::state() const {
    if (!ready_) return State::Closed;
    if (loading_.isRunning()) return State::Loading;
    if (isCurrent()) return State::Current;
    return tried_ && tried_->isOf(*document_) ? State::Broken : State::Behind;
}

bool LiveLevel::isCurrent() const {
    if (agreed_.first.lock() == ready_ && agreed_.second == document_->revision()) return true;
    if (!ready_->recipe.isOf(*document_)) return false;
    agreed_ = {ready_, document_->revision()};
    return true;
}

bool LiveLevel::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        message_ = failureOf(error).message;
        return false;
    }
}

void LiveLevel::open(const fs::path& path, const std::shared_ptr<const SceneFile>& file) {
    startOpening(path, file, {});
}

void LiveLevel::cancelOpening() {
    if (!isOpening_) return;
    loading_.cancel();
    preview_.reset();
}

void LiveLevel::startOpening(const fs::path& path, const std::shared_ptr<const SceneFile>& file,
                             const fs::path& pluggedFrom) {
    undoesOnFailure_ = false;
    isOpening_ = true;
    sinceOpening_ = {};
    preview_.reset();
    const bool isOnShow = !pluggedFrom.empty() || (ready_ && ready_->scene().path == path);
    loading_.start([=, this](const Progress& progress, const Task::Post& post) {
        report(progress, "loading", 0);
        const SideFile onDisk = readSideFile(path);
        const Stamps stamps{{path, stampOf(path)}, {onDisk.path, stampOf(onDisk.path)}};
        const Settings own = settingsFor_(path, {});
        const Recipe madeBy = recipeOf(own.scene, onDisk);
        const auto read = file ? file : std::make_shared<SceneFile>(path, own.scene);
        const Scene tagged = read->tagged(onDisk);

        std::shared_ptr<const ReadyLevel> bare;
        if (!isOnShow) {
            bare = std::make_shared<ReadyLevel>(read, madeBy, OpenedLevel{previewLevel(tagged)});
            Settings plain = own;  // each effect has shaders to compile
            plain.render.contactShadows = plain.render.cameraBlur = plain.render.boneBlur = false;
            post([this, bare, plain] { preview_ = {bare, plain}; });
        }
        const auto level = std::make_shared<ReadyLevel>(
            read, madeBy,
            openLevel(tagged, onDisk, scopeFor(own.scene), progress, {Cache{own.cache}, *read, onDisk},
                      bare ? bare->level().geometry : nullptr),
            bare.get());
        level->pluggedFrom = pluggedFrom;
        const Settings chosen = settingsFor_(path, {.render = {.areaLooks = level->scene().sceneBoxes.empty()}});
        post([=, this] {
            document_ = std::make_unique<Document>(onDisk, settings = chosen);
            ready_ = level;
            preview_.reset();
            inferred_ = level->inference() ? level : nullptr;
            stamps_ = stamps;
            edits_.clear();
            onSaved_.reset();
            saveCount_ = 0;
            message_ = "";
            if (const auto& inference = level->inference()) message_ = "Lighttight " + describe(*inference) + ".";
        });
    });
}

void LiveLevel::reload(bool rereads) {
    const Recipe& now = tried_.emplace(recipe());
    isOpening_ = false;
    rereads |= now.settings != ready_->recipe.settings;
    if (!rereads && inferred_ && inferred_->file == ready_->file && inferred_->recipe == now) {
        ready_ = inferred_;
        return;
    }
    loading_.start([this, rereads, old = ready_, wanted = now, side = document_->side(), cache = Cache{settings.cache}](
                       const Progress& progress, const Task::Post& post) {
        report(progress, "loading", 0);
        const auto file = rereads ? std::make_shared<SceneFile>(old->scene().path, wanted.settings) : old->file;
        // An edit takes over all that was inferred, so only a new file can have new rooms.
        const bool isEdit =
            !rereads && (!old->inference() || (!side.volumes.empty() && side.volumes != old->recipe.volumes));
        const auto tagged = std::make_shared<const Scene>(file->tagged(side, &old->scene()));
        std::optional<OpenedLevel> opened = rereads ? std::nullopt : relit(*old, wanted, *tagged);
        if (!opened && isEdit) {
            std::optional<Level> edited =
                wanted.lamps == old->recipe.lamps ? withOtherSceneBoxes(old->level(), tagged) : std::nullopt;
            opened.emplace(
                edited ? std::move(*edited)
                       : resolveLevel(tagged, progress, {.geometry = old->level().geometry, .earlier = &old->level()}));
        } else if (!opened) {
            opened.emplace(openLevel(*tagged, side, scopeFor(wanted.settings), progress, {cache, *file, side},
                                     old->level().geometry));
        }
        const auto level = std::make_shared<ReadyLevel>(file, wanted, std::move(*opened), old.get());
        post([this, level] {
            ready_ = level;
            if (level->inference()) inferred_ = level;
            if (message_ == failure_) message_.clear();
            undoesOnFailure_ = false;
        });
    });
}

void LiveLevel::watchFiles() {
    sinceFileLook_ = {};
    const auto hasChanged = [&](const fs::path& path) {
        const auto now = stampOf(path);
        return std::exchange(stamps_.try_emplace(path, now).first->second, now) != now;
    };
    if (hasChanged(document_->side().path) && attempt([&] { document_->rebase(readSideFile(ready_->scene().path)); }))
        settings = document_->settings();
    if (std::ranges::count_if(ready_->file->files(), hasChanged) > 0) reload(true);
}

void LiveLevel::takeSettings() {
    undoesOnFailure_ |= settings.scene != document_->settings().scene;
    document_->changeSettings(settings);
}

void LiveLevel::edit(std::string label, std::function<void(LevelEditor&)> change) {
    edits_.push_back({std::move(label), std::move(change)});
}

void LiveLevel::editLamps(std::string label, std::function<void(const Scene&, SideFile&)> change) {
    edits_.push_back({.label = std::move(label), .changeLamps = std::move(change)});
}

void LiveLevel::inferAgain(std::vector<VolumeRef> areas) {
    edits_.push_back(
        {"infer again", [areas = std::move(areas)](LevelEditor& editor) { editor.removeForInference(areas); }, true});
}

void LiveLevel::startInference(const Edit& edit) {
    SideFile side = document_->side();
    addInferred(side, *ready_);
    LevelEditor editor{ready_->level(), side};
    edit.change(editor);
    isOpening_ = false;
    loading_.start([this, side, label = edit.label, file = ready_->file, geometry = ready_->level().geometry,
                    before = recipe()](const Progress& progress, const Task::Post& post) mutable {
        const OpenedLevel opened = openLevel(file->tagged(side), side, InferScope::Everything, progress, {}, geometry);
        const Inference inference = opened.inference.value_or(Inference{});
        addVolumes(side, *opened.level->scene, inference.volumes);
        post([this, side, label, before, said = "Lighttight " + describe(inference) + "."] {
            if (recipe() != before) return;  // a step was undone meanwhile
            document_->edit(label, [&](SideFile& edited) {
                edited.nodes = side.nodes;
                edited.volumes = side.volumes;
            });
            message_ = said;
        });
    });
}

// Inferred volumes go into the side file with the first edit.
void LiveLevel::applyEdit() {
    const Edit next = std::move(edits_.front());
    edits_.pop_front();
    attempt([&] {
        if (state() == State::Broken) throw InputError{"the level cannot be edited until it loads: " + failure_};
        if (next.infers) return startInference(next);
        document_->edit(next.label, [&](SideFile& side) {
            if (next.changeLamps) return next.changeLamps(ready_->scene(), side);
            addInferred(side, *ready_);
            LevelEditor editor{ready_->level(), side};
            next.change(editor);
            if (!editor.hasEmptiedRoom() || !settings.scene.infer) return;
            side.settings["scene.infer"] = false;
            message_ = "scene.infer is now off for this level, or the area would be back when it is next opened.";
        });
        settings = document_->settings();
    });
    undoesOnFailure_ = state() == State::Behind;
}

void LiveLevel::update(bool settled) {
    if (const std::string error = exporting_.deliver(); !error.empty()) message_ = error;
    if (const std::string error = loading_.deliver(); !error.empty()) {
        message_ = error;
        preview_.reset();
        if (std::exchange(undoesOnFailure_, false))
            undo();
        else
            failure_ = error;
    }
    isPreviewDue_ = sinceOpening_.seconds() > kSecondsBeforePreview;
    if (state() == State::Closed || !settled) return;
    takeSettings();
    if (!edits_.empty() && (state() == State::Current || state() == State::Broken)) applyEdit();
    if (state() == State::Current) tried_.reset();
    if (state() == State::Behind)
        reload(false);
    else if (state() != State::Loading && sinceFileLook_.seconds() > kSecondsBetweenFileLooks)
        watchFiles();
    // What is saved must be known to load, and must hold every edit that was asked for.
    if (onSaved_ && (!isBehind() || (isOpening_ && edits_.empty()))) write();
}

void LiveLevel::annotate(std::string label, const std::function<void(SideFile&)>& change) {
    document_->edit(std::move(label), change);
}

void LiveLevel::undo() {
    if (!edits_.empty()) return edits_.pop_back();
    takeSettings();
    document_->undo();
    settings = document_->settings();
    undoesOnFailure_ = false;
}

void LiveLevel::redo() {
    takeSettings();
    const Recipe before = recipe();
    document_->redo();
    settings = document_->settings();
    undoesOnFailure_ = recipe() != before;
}

// Whether each room is exposed by its ambient starts from whether the level has scene boxes, and in `render` also from
// whether its areas are inferred. Edits change both.
Json LiveLevel::pinnedSettings() const {
    const bool hasBoxes = !ready_->scene().sceneBoxes.empty();
    const bool isAtRisk = settings.render.areaLooks ? hasBoxes || !document_->side().volumes.empty() : !hasBoxes;
    return isAtRisk ? Json{{"render.areaLooks", settings.render.areaLooks}} : Json::object();
}

void LiveLevel::save(std::function<void()> onSaved) {
    onSaved_ = std::move(onSaved);
}

void LiveLevel::write() {
    const std::function<void()> onSaved = std::exchange(onSaved_, std::nullopt).value_or(nullptr);
    const bool isSaved = attempt([&] {
        const FileLock lock = lockSideFile(ready_->scene().path);
        document_->rebase(readSideFile(ready_->scene().path));
        settings = document_->settings();
        document_->save(pinnedSettings());
        ++saveCount_;
        message_ = "Saved " + document_->side().path.string();
    });
    if (isSaved && onSaved) onSaved();
}

std::optional<fs::path> LiveLevel::rescue() const {
    if (!document_ || !document_->hasUnsavedEdits()) return {};
    SideFile side = document_->side();
    const std::string stem = side.path.string();
    for (int number = 1; number == 1 || exists(side.path); ++number)
        side.path = fmt::format("{}.rescued-{}", stem, number);
    writeSideFile(side);
    return side.path;
}

void LiveLevel::plugInto(const fs::path& output, std::vector<Finding> findings, std::string crackId) {
    SideFile side = document_->side();
    side.settings.update(pinnedSettings());
    exporting_.start([this, output, side, ready = ready_, chosen = settings.scene, findings = std::move(findings),
                      ids = std::array{std::move(crackId)}](const Progress& progress, const Task::Post& post) {
        const SceneFile file = sourceForExport(ready->scene().path, chosen, output);
        const std::vector<Plug> plugs = makePlugs(ready->tracer(), withOnlyCracks(findings, ids), progress);
        if (plugs.empty())
            throw InputError{"No plug fits there, as a door moves through that crack. Close it in the level."};
        exportScene(file, side, output, TagStyle::Extensions,
                    [&](Json& gltf) { addPlugs(gltf, plugs, ready->scene()); });
        post([this, output, source = ready->scene().path] { startOpening(output, {}, source); });
    });
}

void LiveLevel::exportTo(const fs::path& output, bool named) {
    SideFile side = document_->side();
    side.settings.update(pinnedSettings());
    if (recipe() == ready_->recipe) addInferred(side, *ready_);
    exporting_.start([this, output, named, side, source = ready_->scene().path, chosen = settings.scene](
                         const Progress& progress, const Task::Post& post) {
        report(progress, "exporting", 0);
        const SceneFile file = sourceForExport(source, chosen, output);
        std::string said = "Exported " + output.string();
        for (const std::string& warning :
             exportScene(file, side, output, named ? TagStyle::Names : TagStyle::Extensions))
            said += ". " + warning;
        post([this, said] { message_ = said; });
    });
}

}  // namespace lt::viewer
