#pragma once

#include <deque>
#include <map>
#include "editor/document.h"
#include "editor/task.h"
#include "editor/tools/level_editor.h"
#include "level/trace/tracer.h"
#include "pipeline/open_level.h"
#include "render/geometry/draw_list.h"
#include "validation/finding.h"
#include "validation/known/landmarks.h"

namespace lt::viewer {

/// All that a level is made from, besides its file.
struct Recipe {
    SceneSettings settings;
    Json nodes, volumes, lamps, lampGroups;

    bool operator==(const Recipe&) const = default;
    bool isOf(const Document& document) const;
};

/// A level that is ready to be traced and drawn. It never changes, so threads share it.
struct ReadyLevel {
    /// An `earlier` one of the same file saves time.
    ReadyLevel(std::shared_ptr<const SceneFile> source, Recipe madeBy, OpenedLevel resolved,
               const ReadyLevel* earlier = nullptr);

    const Level& level() const { return *opened.level; }
    const Tracer& tracer() const { return opened.tracer; }
    const std::optional<Inference>& inference() const { return opened.inference; }
    const Scene& scene() const { return *level().scene; }
    /// They are found on the first call, as only findings need them.
    const Landmarks& landmarks() const;

    std::shared_ptr<const SceneFile> file;
    Recipe recipe;
    OpenedLevel opened;
    DrawList surfaces;
    std::vector<std::string> hints;
    uint64_t sceneHash = 0;
    std::filesystem::path pluggedFrom;  ///< if its file has just been written as a copy of that one, with a plug

private:
    mutable std::once_flag landmarksFound_;
    mutable Landmarks landmarks_;
};

/// What there is to see of a file that is being opened, while its rooms are being found.
struct Preview {
    std::shared_ptr<const ReadyLevel> ready;
    Settings settings;
};

/// Keeps a level in step with the user's edits and with its files, in the background. Whatever fails leaves the level
/// as it was, and says why in the message.
class LiveLevel {
public:
    /// Gives a scene's settings over the defaults, with the command line's over them.
    using SettingsFor = std::function<Settings(const std::filesystem::path&, const Settings& defaults)>;

    LiveLevel(SettingsFor settingsFor, std::string& message)
        : settingsFor_{std::move(settingsFor)}, message_{message} {}

    /// Drops unsaved edits once it succeeds. `file` may have been read already.
    void open(const std::filesystem::path& path, const std::shared_ptr<const SceneFile>& file = {});
    /// Null unless another file than the open one is being opened, and that takes a while.
    const Preview* preview() const { return isPreviewDue_ && preview_ ? &*preview_ : nullptr; }
    /// The level that was open stays so.
    void cancelOpening();
    /// While a slider or a handle is held, `settled` is false.
    void update(bool settled);

    /// One step of undo. It waits for the edits before it.
    void edit(std::string label, std::function<void(LevelEditor&)> change);
    /// The same for a change to lamps or their groups, which leaves inferred volumes as they are.
    void editLamps(std::string label, std::function<void(const Scene&, SideFile&)> change);
    /// Infers the areas afresh, with their portals, and adds whatever else the tags leave out.
    void inferAgain(std::vector<VolumeRef> areas);
    /// One step of undo for a change that the level does not depend on: accepted findings and bookmarks.
    void annotate(std::string label, const std::function<void(SideFile&)>& change);
    void undo();
    void redo();
    /// It returns at once, and writes when the level has caught up with the edits.
    void save(std::function<void()> onSaved = {});
    /// For when the viewer cannot go on: writes any unsaved edits as a side file of another name, and gives that.
    std::optional<std::filesystem::path> rescue() const;
    void exportTo(const std::filesystem::path& output, bool named);
    /// Writes the scene with a plug in one of the findings' cracks, and opens that file.
    void plugInto(const std::filesystem::path& output, std::vector<Finding> findings, std::string crackId);

    /// Null until one is open, and nothing below may be asked until then.
    const std::shared_ptr<const ReadyLevel>& ready() const { return ready_; }
    const Document& document() const { return *document_; }
    bool hasUnsavedEdits() const { return !edits_.empty() || (document_ && document_->hasUnsavedEdits()); }

    enum class State {
        Closed,  ///< no level has opened yet
        Loading,
        Behind,  ///< the document has changed, and the next update loads it
        Broken,  ///< the document does not load, and the last level that did stays on show
        Current,
    };
    State state() const;
    /// Whether the level has yet to catch up with an edit.
    bool isBehind() const { return !edits_.empty() || state() == State::Loading || state() == State::Behind; }
    bool isSaving() const { return onSaved_.has_value(); }
    /// How many times the open level has been saved.
    int saveCount() const { return saveCount_; }
    const Task& loading() const { return loading_; }
    const Task& exporting() const { return exporting_; }

    Settings settings;  ///< widgets change them, and each settled change is a step of undo

private:
    using Stamps = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, uintmax_t>>;

    struct Edit {
        std::string label;
        std::function<void(LevelEditor&)> change;
        bool infers = false;                                       ///< what the change leaves without tags
        std::function<void(const Scene&, SideFile&)> changeLamps;  ///< in place of `change`
    };

    void startOpening(const std::filesystem::path& path, const std::shared_ptr<const SceneFile>& file,
                      const std::filesystem::path& pluggedFrom);
    Recipe recipe() const;
    bool isCurrent() const;
    /// The settings in force that would not be so if the edited level were opened anew.
    Json pinnedSettings() const;
    void startInference(const Edit& edit);
    void write();
    void takeSettings();
    void applyEdit();
    void reload(bool rereads);
    void watchFiles();
    bool attempt(const std::function<void()>& work);

    SettingsFor settingsFor_;
    std::string& message_;
    std::unique_ptr<Document> document_;
    std::shared_ptr<const ReadyLevel> ready_;
    std::shared_ptr<const ReadyLevel> inferred_;  ///< the last with inferred areas, so that undo need not infer again
    std::optional<Preview> preview_;
    Stopwatch sinceOpening_;
    bool isPreviewDue_ = false;
    std::deque<Edit> edits_;
    std::optional<std::function<void()>> onSaved_;  ///< while a save waits
    bool isOpening_ = false;                        ///< the load that runs is of another file
    std::optional<Recipe> tried_;  ///< the last that a load was started for, until the level is current
    /// The level and the document's revision that were last found to agree. Comparing them takes as long as a frame.
    mutable std::pair<std::weak_ptr<const ReadyLevel>, size_t> agreed_;
    bool undoesOnFailure_ = false;  ///< that load is for the user's own last step
    std::string failure_;           ///< the message that a good reload takes back
    int saveCount_ = 0;
    Stamps stamps_;
    Stopwatch sinceFileLook_;
    Task loading_, exporting_;
};

}  // namespace lt::viewer
