#pragma once

#include "engines/movers.h"

namespace lt {

/// What integrations/direct_light.glsl reads beside an engine's own lights. docs/library.md gives the layout.
struct DirectTables {
    /// A tree of boxes over the panes, whose links are relative, so that it may lie anywhere in the tables.
    std::vector<vec4> panes;
    /// Where that tree ends among them, and then where each mover's does, which follow it with the scene at rest.
    std::vector<size_t> treeEnds;
    /// Each lamp's baked shadow is a row of colors.dds.
    std::vector<uint> shadows;
    /// By Level::lamps, its row in those, or -1.
    std::vector<int> shadowRows;
};

DirectTables makeDirectTables(const Level& level, const Tracer& tracer, std::span<const Mover> movers);

}  // namespace lt
