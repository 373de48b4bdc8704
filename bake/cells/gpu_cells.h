#pragma once

#include "base/gl/objects.h"
#include "lsao/cells.h"

namespace lt {

/// A cell layout on the GPU, for lsao/lsao.glsl.
struct GpuLayout {
    GpuLayout() = default;
    explicit GpuLayout(const CellLayout& layout) { assign(layout); }

    void assign(const CellLayout& layout) {
        grids.assign("the grids", layout.grids);
        portals.assign("the portals", layout.portals);
        bricks.fit("the bricks", (layout.bricks.size() + layout.splits.size()) * sizeof(LsaoBrick));
        bricks.write(layout.bricks);
        bricks.write(layout.splits.data(), layout.splits.size() * sizeof(LsaoBrick),
                     layout.bricks.size() * sizeof(LsaoBrick));
    }

    void bind(const gl::Buffer& cellWords) const {
        grids.bindStorage(0);
        bricks.bindStorage(1);
        portals.bindStorage(2);
        cellWords.bindStorage(3);
    }

    gl::Buffer grids;
    gl::Buffer bricks;
    gl::Buffer portals;
};

}  // namespace lt
