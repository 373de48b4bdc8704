#include "editor/live_level.h"
#include <fmt/core.h>
#include "base/error.h"
#include "scene/gltf/export.h"
#include "scene/hints.h"

namespace lt::viewer {
namespace {

namespace fs = std::filesystem;

constexpr double kSecondsBetweenFileLooks = 0.5;

std::pair<fs::file_time_type, uintmax_t> stampOf(const fs::path& path) {
    std::error_code missing;
    return {last_write_time(path, missing), file_size(path, missing)};
}

void addInferred(SideFile& side, const ReadyLevel& level) {
    if (const auto& inference = level.inference()) addVolumes(side, level.scene(), inference->volumes);
}

}  // namespace

ReadyLevel::ReadyLevel(std::shared_ptr<const SceneFile> source, Recipe madeBy, OpenedLevel resolved)
    : file{std::move(source)},
      recipe{std::move(madeBy)},
      opened{std::move(resolved)},
      surfaces{listSurfaces(level())},
      hints{exportHints(scene())},
      sceneHash{hashScene(scene())} {}

Recipe LiveLevel::recipe() const {
    return {document_->settings().scene, document_->side().nodes, document_->side().volumes};
}

LiveLevel::State LiveLevel::state() const {
    if (!ready_) return State::Closed;
    if (loading_.isRunning()) return State::Loading;
    const Recipe wanted = recipe();
    return wanted == ready_->recipe ? State::Current : wanted == tried_ ? State::Broken : State::Behind;
}

bool LiveLevel::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::runtime_error& error) {
        message_ = error.what();
        return false;
    }
}

void LiveLevel::open(const fs::path& path, const std::shared_ptr<const SceneFile>& file) {
    undoesOnFailure_ = false;
    loading_.start([this, path, file](const Progress& progress, const Task::Post& post) {
        report(progress, "loading", 0);
        const SideFile onDisk = readSideFile(path);
        const Stamps stamps{{path, stampOf(path)}, {onDisk.path, stampOf(onDisk.path)}};
        Settings chosen = settingsFor_(path);
        const auto read = file ? file : std::make_shared<SceneFile>(path, chosen.scene);

        const auto level = std::make_shared<ReadyLevel>(read, Recipe{chosen.scene, onDisk.nodes, onDisk.volumes},
                                                        openLevel(*read, onDisk, scopeFor(chosen.scene), progress));
        chosen.render.areaLooks |= level->scene().sceneBoxes.empty();
        post([=, this] {
            document_ = std::make_unique<Document>(onDisk, settings = chosen);
            ready_ = level;
            inferred_ = level->inference() ? level : nullptr;
            stamps_ = stamps;
            edits_.clear();
            message_ = "";
            if (const auto& inference = level->inference()) message_ = "Lighttight " + describe(*inference) + ".";
        });
    });
}

void LiveLevel::reload(bool rereads) {
    tried_ = recipe();
    rereads |= tried_.settings != ready_->recipe.settings;
    if (!rereads && inferred_ && inferred_->file == ready_->file && inferred_->recipe == tried_) {
        ready_ = inferred_;
        return;
    }
    loading_.start([this, rereads, old = ready_, wanted = tried_, side = document_->side()](const Progress& progress,
                                                                                            const Task::Post& post) {
        report(progress, "loading", 0);
        const auto file = rereads ? std::make_shared<SceneFile>(old->scene().path, wanted.settings) : old->file;
        // An edit takes over all that was inferred, so only a new file can have new rooms.
        const bool isEdit =
            !rereads && (!old->inference() || (!side.volumes.empty() && side.volumes != old->recipe.volumes));
        const auto level = std::make_shared<ReadyLevel>(
            file, wanted, openLevel(*file, side, isEdit ? InferScope::Nothing : scopeFor(wanted.settings), progress));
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

void LiveLevel::edit(std::string label, std::function<void(VolumeEditor&)> change) {
    edits_.emplace_back(std::move(label), std::move(change));
}

// Inferred volumes go into the side file with the first edit.
void LiveLevel::applyEdit() {
    const auto next = std::move(edits_.front());
    edits_.pop_front();
    attempt([&] {
        if (state() == State::Broken) throw InputError{"the level cannot be edited until it loads: " + failure_};
        document_->edit(next.first, [&](SideFile& side) {
            addInferred(side, *ready_);
            VolumeEditor editor{ready_->scene(), side};
            next.second(editor);
        });
    });
    undoesOnFailure_ = state() == State::Behind;
}

void LiveLevel::update(bool settled) {
    if (const std::string error = exporting_.deliver(); !error.empty()) message_ = error;
    if (const std::string error = loading_.deliver(); !error.empty()) {
        message_ = error;
        if (std::exchange(undoesOnFailure_, false))
            undo();
        else
            failure_ = error;
    }
    if (state() == State::Closed || !settled) return;
    takeSettings();
    if (!edits_.empty() && (state() == State::Current || state() == State::Broken)) applyEdit();
    if (state() == State::Current) tried_ = ready_->recipe;
    if (state() == State::Behind)
        reload(false);
    else if (state() != State::Loading && sinceFileLook_.seconds() > kSecondsBetweenFileLooks)
        watchFiles();
}

void LiveLevel::accept(const std::string& finding, const std::string& reason) {
    document_->edit("accept " + finding, [&](SideFile& side) { side.accepted[finding] = reason; });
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

bool LiveLevel::save() {
    takeSettings();
    // What is saved must be known to load, and must hold every edit that was asked for.
    for (; isBehind(); std::this_thread::sleep_for(std::chrono::milliseconds{2})) update(true);
    return attempt([&] {
        document_->rebase(readSideFile(ready_->scene().path));
        settings = document_->settings();
        document_->save();
        message_ = "Saved " + document_->side().path.string();
    });
}

void LiveLevel::exportTo(const fs::path& output, bool named) {
    SideFile side = document_->side();
    if (recipe() == ready_->recipe) addInferred(side, *ready_);
    exporting_.start([this, output, named, side, source = ready_->scene().path, chosen = settings.scene](
                         const Progress& progress, const Task::Post& post) {
        report(progress, "exporting", 0);
        if (std::error_code missing; fs::equivalent(source, output, missing))
            throw InputError{output,
                             "that is the scene itself; choose another name, or Save to keep the edits beside it"};
        checkExportPath(source, output, false);
        exportScene(source, chosen, side, output, named ? TagStyle::Names : TagStyle::Extensions);
        post([this, output] { message_ = "Exported " + output.string(); });
    });
}

}  // namespace lt::viewer
