#pragma once

#include "editor/live_level.h"

namespace lt {
struct CellPlan;
}

namespace lt::viewer {

/// Gives what planCells() does, and remembers it, so that after an edit it places only the cells that the edit reaches.
/// Threads may share it.
class CellPlanner {
public:
    std::shared_ptr<const CellPlan> planFor(std::shared_ptr<const ReadyLevel> level, const BakeSettings& settings);

private:
    std::mutex mutex_;
    std::shared_ptr<const ReadyLevel> level_;
    BakeSettings settings_;
    std::shared_ptr<const CellPlan> plan_;
};

}  // namespace lt::viewer
