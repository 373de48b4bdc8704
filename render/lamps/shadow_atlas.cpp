#include "render/lamps/shadow_atlas.h"

#include "render/lamps/drawn_lamp.h"
#include "render/shadows/filter_pass.h"

namespace lt {

bool ShadowAtlas::fit(size_t lamps, int maxSide, int maxTile, bool hasFilters) {
    constexpr int kMinTile = 24;
    const int tiles = 6 * int(std::max<size_t>(lamps, 1));
    const int columns = int(std::ceil(std::sqrt(float(tiles))));
    const ivec2 shape{lamps == 0 ? kMinTile : std::max(std::min(maxSide / columns, maxTile), kMinTile), columns};
    const int height = (tiles + columns - 1) / columns * shape.x;
    if (std::exchange(shape_, shape) == shape && depths_.height() == height) return false;
    depths_ = {"the lamps' depths", GL_DEPTH_COMPONENT32F, {shape.x * columns, height}};
    target_ = {"the lamps' depths", {}, &depths_};
    if (hasFilters) {
        filters_ = {"the lamps' filters", GL_RGBA16, {depths_.width(), height}};
        filterTarget_ = {"the lamps' filters", {&filters_}, &depths_};
    }
    return true;
}

uint ShadowAtlas::draw(const GpuScene& scene, GpuScene::Pass pass, const gl::Program& program, size_t lamp,
                       vec3 position, const Box& within) const {
    const int side = shape_.x;
    const float zoom = (float(side) - 2 * kShadowGuard) / float(side);
    const float farthest = 0;
    uint drawn = 0;
    const bool isFilter = pass == GpuScene::Pass::Panes;
    if (isFilter)
        filterTarget_.bind();
    else
        target_.bind();
    glEnable(GL_SCISSOR_TEST);
    for (int face = 0; face < 6; ++face) {
        // As lamps.glsl reads it: x and y are the two axes that follow the face's own.
        const auto along = [&](int axis) {
            vec4 row{0, 0, 0, -position[axis % 3]};
            row[axis % 3] = 1;
            return row;
        };
        const mat4 clipFromWorld =
            transpose(mat4{along(face / 2 + 1) * zoom, along(face / 2 + 2) * zoom, vec4{0, 0, 0, kLampRadius},
                           along(face / 2) * (face % 2 ? -1.0f : 1.0f)});
        if (pass == GpuScene::Pass::MovingShadow && !scene.castsMovingShadow(clipFromWorld, within)) continue;
        const int tile = 6 * int(lamp) + face;
        const ivec2 corner = ivec2{tile % shape_.y, tile / shape_.y} * side;
        glViewport(corner.x, corner.y, side, side);
        glScissor(corner.x, corner.y, side, side);
        std::optional<FilterPass> filtering;
        if (isFilter)
            filtering.emplace();
        else
            glClearBufferfv(GL_DEPTH, 0, &farthest);
        program.setMat4("clipFromWorld", &clipFromWorld[0][0]);
        scene.draw(pass, clipFromWorld, {}, within);
        drawn |= 1u << face;
    }
    glDisable(GL_SCISSOR_TEST);
    return drawn;
}

}  // namespace lt
