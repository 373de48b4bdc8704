#include "editor/cell_planner.h"
#include "bake/kept/kept_bricks.h"

namespace lt::viewer {

std::shared_ptr<const CellPlan> CellPlanner::planFor(std::shared_ptr<const ReadyLevel> level,
                                                     const BakeSettings& settings) {
    const std::scoped_lock lock{mutex_};
    if (level == level_ && settings == settings_) return plan_;
    std::optional<EarlierPlan> earlier;
    if (plan_ && settings == settings_ && level->level().geometry == level_->level().geometry)
        earlier.emplace(*plan_, level_->level(), level->level());
    plan_ =
        std::make_shared<CellPlan>(planCells(level->level(), level->tracer(), settings, earlier ? &*earlier : nullptr));
    level_ = std::move(level);
    settings_ = settings;
    return plan_;
}

}  // namespace lt::viewer
