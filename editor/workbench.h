#pragma once

#include "bake/baker.h"
#include "editor/cell_planner.h"
#include "editor/shot_review.h"
#include "engines/engine_export.h"
#include "validation/report/report.h"

namespace lt::viewer {

/// Three ways to light a level, from the leakiest to LSAO.
enum class Stage { PlainCells, NormalPush, VisAreas, SplitAtWalls };

/// The normal push reads the plain cells' bake.
inline Stage stageOfBake(const BakeSettings& settings) {
    return !settings.visAreas ? Stage::PlainCells : settings.splitAtWalls ? Stage::SplitAtWalls : Stage::VisAreas;
}

/// A level with its own light, if it has any yet.
struct LitLevel {
    std::shared_ptr<const ReadyLevel> ready;
    std::shared_ptr<const Bake> bake;
};

/// The open level, and all that is worked out from it in the background. It needs no window.
class Workbench {
public:
    explicit Workbench(LiveLevel::SettingsFor settingsFor) : live{std::move(settingsFor), message} {}

    /// Takes in the background's results, and starts what an edit or a changed file calls for.
    /// While a slider or a handle is held, `settled` is false.
    void update(bool settled);

    /// The time of the animations that is on show. The bounce of lights that move follows it when it stands still, and
    /// when a lamp has come into another area.
    void followTime(double time, bool isPaused);

    /// A level from the cache, or with a stored bake, has skipped work that an edit builds on. This does that in the
    /// background, so that the first edit is as quick as the second.
    void prepareForEdits();
    bool isPreparing() const { return preparing_.isRunning(); }

    Stage stage() const;
    void setStage(Stage stage);
    /// The findings then follow every edit.
    void checkLeaks();
    /// Says whether the path is a folder of shots, or its shots.json. If it is, its pictures are checked too.
    bool takeAsShots(const std::filesystem::path& path);
    /// Writes the level with a plug in one crack, and then opens and checks that file.
    void plug(const std::string& crackId, const std::filesystem::path& output);
    /// Measures the effects at two rates, whenever something that they depend on has changed since it last did.
    void watchTiming();
    /// Exports the level with its edits, saved or not, once its bake is finished.
    void exportFor(ExportTarget target);
    void cancelBake() { baking_.cancel(); }
    /// All of it, whatever has changed.
    void rebake();
    /// Says whether the file is of a kind that a sky image is. If it is, it becomes the sky, or `message` says why not.
    bool takeAsSky(const std::filesystem::path& file);

    /// A rough bake of the level with one set of cells, to show what its areas are worth. It is null until it is done,
    /// and the first call starts it.
    std::shared_ptr<const Bake> plainBake();

    /// Whether the bake of a level that has been saved is on its way into the cache.
    bool isKeeping() const { return keeping_.isRunning(); }
    bool isBaking() const { return baking_.isRunning(); }
    bool isChecking() const { return checking_.isRunning() || wantsCheck_; }
    bool isBusy() const {
        return !progress().first.empty() || isChecking() || isKeeping() || wantedExport_ || live.isSaving() ||
               (live.ready() && live.isBehind());
    }
    /// Of whatever runs; no stage if nothing does.
    std::pair<std::string, float> progress() const;

    /// A bake that the user gave for the first level. It is shown if it fits, with its settings.
    std::shared_ptr<const Bake> given;
    std::string message;
    LiveLevel live;
    /// After an edit it is the level before, until the new one has light.
    LitLevel shown;
    std::string bakeSummary;
    std::optional<std::vector<Finding>> findings;
    std::shared_ptr<const CheckedShots> shots;  ///< whose findings are among those; or null
    std::optional<SceneReport> timing;          ///< nothing while it is being measured

private:
    /// What the colour layers depend on, of the settings of the picture.
    struct LayerInputs {
        uint64_t daylightHash = 0;
        float lampIntensity = 0;
        double time = 0;
        Json lamps, nodes;  ///< of the side file

        bool operator==(const LayerInputs&) const = default;
    };
    LayerInputs layerInputs() const;

    struct Finished {
        BakeSettings settings;
        std::shared_ptr<const Bake> bake;
        std::string summary;
        /// What its colour layers are up to date with; nothing until they are.
        std::optional<LayerInputs> layerInputs;
        std::weak_ptr<const SceneFile> file;  ///< a lamp may change in a file whose surfaces do not
        bool isWhole = true;                  ///< it has kept no cells from before an edit, so the cache may have it
    };

    void followLevel();
    void followNames(const ReadyLevel& old);
    void keepSavedBake();
    void startBake();
    /// The ambient of `done` stays, if it is given; and so do its colour layers where they are up to date.
    void bakeInBackground(std::optional<Finished> done);
    void startCheck();
    void startExport(ExportTarget target);
    void recheck();
    /// Of the newest level with the settings in force, or null.
    const Finished* finishedBake() const;

    std::shared_ptr<const ReadyLevel> level_;
    Landmarks checkedLandmarks_;  ///< of the level that the findings are of
    BakeSettings bakedWith_;
    LayerInputs coloredWith_;
    double sourceTime_ = 0;  ///< at which the lights that move are baked
    ValidateSettings checkedWith_;
    bool bakesAfresh_ = false;            ///< whatever is stored
    std::map<Stage, Finished> finished_;  ///< by stageOfBake(), so that the stages switch at once
    bool wantsCheck_ = false;
    std::filesystem::path shotFolder_;
    std::optional<ExportTarget> wantedExport_;
    std::string timedWith_;
    int keptSave_ = 0;                    ///< the last whose bake went into the cache,
    std::weak_ptr<const Bake> keptBake_;  ///< and that bake
    LitLevel plain_;
    std::shared_ptr<CellPlanner> planner_;
    std::weak_ptr<const Geometry> prepared_;
    Task baking_, checking_, timing_, exporting_, keeping_, bakingPlain_, preparing_;
};

}  // namespace lt::viewer
