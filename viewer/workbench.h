#pragma once

#include <map>

#include "bake/baker.h"
#include "validation/report/report.h"
#include "viewer/task.h"

namespace lt::viewer {

/// The article's three stages.
enum class Stage { PlainCells, NormalPush, VisAreas };

/// The open level, its settings, and all that is worked out from them in the background. It needs no window.
class Workbench {
public:
    /// Gives a scene's settings, with the command line's over them.
    using SettingsFor = std::function<Settings(const std::filesystem::path&)>;

    /// Starts to bake a level that is already loaded.
    Workbench(std::shared_ptr<const Tracer> level, const Settings& chosen, SettingsFor settingsFor);

    /// If it fails, the open level stays, and `message` says why.
    void open(const std::filesystem::path& path);

    /// Takes in the background's results, and starts what changed settings or a changed file call for.
    /// While a slider is held, `settled` is false.
    void update(bool settled);

    Stage stage() const;
    void setStage(Stage stage);

    void checkLeaks();
    /// Measures the effects at two rates, whenever a setting that they depend on has changed since it last did.
    void watchTiming();
    void cancelBake() { baking_.cancel(); }
    void rebake();
    /// Writes the reason to the side file.
    void accept(Finding& finding, const std::string& reason);

    bool isBaking() const { return baking_.isRunning(); }
    bool isChecking() const { return checking_.isRunning() || wantsCheck_; }
    /// Of whatever runs; no stage if nothing does.
    std::pair<std::string, float> progress() const;

    Settings settings;
    std::shared_ptr<const Tracer> tracer;
    std::shared_ptr<const Bake> bake;  ///< the light so far, if there is any
    std::string bakeSummary;
    std::optional<std::vector<Finding>> findings;
    std::optional<SceneReport> timing;  ///< nothing while it is being measured
    std::string message;

private:
    struct Finished {
        BakeSettings settings;
        std::shared_ptr<const Bake> bake;
        std::string summary;
    };

    void load(const std::filesystem::path& path, const std::optional<Settings>& kept);
    void adopt(std::shared_ptr<const Tracer> level, const Settings& chosen, bool isNew);
    void startBake();
    void startCheck();

    SettingsFor settingsFor_;
    SceneSettings loadedWith_;
    BakeSettings bakedWith_;
    std::filesystem::file_time_type loadedAt_;
    Stopwatch sinceFileLook_;
    std::map<bool, Finished> finished_;  ///< by visAreas, so that the stages switch at once
    bool wantsCheck_ = false;
    std::string timedWith_;
    Task loading_, baking_, checking_, timing_;
};

}  // namespace lt::viewer
