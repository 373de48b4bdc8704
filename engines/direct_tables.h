#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// What integrations/direct_light.glsl reads beside an engine's own lights. docs/library.md gives the layout.
struct DirectTables {
    /// A tree of boxes over the panes, whose links are relative, so that it may lie anywhere in the tables.
    std::vector<vec4> panes;
    /// Each lamp's baked shadow is a row of colors.dds.
    std::vector<uint> shadows;
    /// By Level::lamps, its row in those, or -1.
    std::vector<int> shadowRows;
};

DirectTables makeDirectTables(const Level& level, const Tracer& tracer);

}  // namespace lt
