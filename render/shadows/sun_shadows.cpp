#include "render/shadows/sun_shadows.h"

#include "base/gl/pass_timer.h"
#include "level/lights/moving_panes.h"
#include "render/shadows/filter_pass.h"

namespace lt {

void SunShadows::setLevel(const Level& level) {
    const Scene& scene = *level.scene;
    bounds_ = scene.bounds.empty() ? Box{vec3{-1}, vec3{1}} : scene.bounds;
    program_ = {{"render/geometry/mesh.vert", "render/shadows/shadow.frag"},
                hasHoles(scene) ? "#define SHADOW\n#define HOLES" : "#define SHADOW"};
    drawn_ = {};
    bareDoors_.clear();
    for (size_t door = 0; door < level.leaves.size(); ++door) {
        const Portal& portal = level.areas->portalOf(door);
        const mat4 worldFromDoor{vec4{portal.axes[0] * portal.halfSize.x, 0},
                                 vec4{portal.axes[1] * portal.halfSize.y, 0}, vec4{portal.axes[2], 0},
                                 vec4{portal.toWorld({0, 0, portal.middle()}), 1}};
        if (level.leaves[door].instances.empty())
            bareDoors_.push_back({door, worldFromDoor, portal.firstOpening.value_or(1)});
    }
    hasFilters_ = !level.geometry->panes.empty() || !bareDoors_.empty() || hasMovingPanes(scene);
    if (!hasFilters_) return;
    paneProgram_ = {{"render/geometry/mesh.vert", "render/shadows/pane.frag"}, "#define SHADOW"};
    doorProgram_ = {{"render/shadows/door_pane.vert", "render/shadows/door_pane.frag"}, ""};
}

void SunShadows::setDoors(std::span<const float> fractions) {
    for (BareDoor& door : bareDoors_)
        if (door.door < fractions.size())
            doorsMoved_ |= std::exchange(door.open, fractions[door.door]) != fractions[door.door];
}

void SunShadows::drawFilter(const GpuScene& scene, size_t layer, const mat4& clipFromWorld) const {
    filterTargets_[layer].bind();
    const FilterPass pass;
    paneProgram_.use();
    paneProgram_.setMat4("clipFromWorld", &clipFromWorld[0][0]);
    scene.draw(GpuScene::Pass::Panes, clipFromWorld);
    doorProgram_.use();
    for (const BareDoor& door : bareDoors_) {
        if (door.open == 1) continue;
        const mat4 clipFromDoor = clipFromWorld * door.worldFromDoor;
        doorProgram_.setMat4("clipFromDoor", &clipFromDoor[0][0]);
        doorProgram_.set("open", door.open);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    program_.use();
}

void SunShadows::resize(int side, size_t suns, bool hasMovingParts) {
    const int layers = int(suns) * kCascades;
    const int movingSide = hasMovingParts ? side : 1;
    depths_ = {"the sun's depths", GL_DEPTH_COMPONENT32F, {.width = side, .height = side, .layers = layers}};
    areas_ = {"the sun's areas", GL_R16UI, {.width = side, .height = side, .layers = layers}};
    movingDepths_ = {"the sun's moving depths",
                     GL_DEPTH_COMPONENT32F,
                     {.width = movingSide, .height = movingSide, .layers = layers}};
    filters_ = {};
    if (hasFilters_) filters_ = {"the sun's filters", GL_RGBA16, {.width = side, .height = side, .layers = layers}};
    fixedTargets_.clear();
    filterTargets_.clear();
    movingTargets_.clear();
    for (int i = 0; i < layers; ++i) {
        fixedTargets_.push_back({"a cascade", {&areas_}, &depths_, i});
        movingTargets_.push_back({"a moving cascade", {}, &movingDepths_, i});
        if (hasFilters_) filterTargets_.push_back({"a cascade's filter", {&filters_}, &depths_, i});
    }
    drawn_ = {};
}

ShadowConstants SunShadows::place(vec3 eye, vec3 toSun, int side) const {
    const mat3 axes = frameAround(toSun);
    const float whole = 0.6f * length(bounds_.size()) + 0.01f;
    const vec3 nearest = clamp(eye, bounds_.min, bounds_.max);
    const float smallest =
        std::min(std::exp2(std::round(std::log2(std::max(6.0f, 0.5f * distance(eye, nearest))))), whole / 2);
    const float middle = -dot(toSun, bounds_.centre());
    ShadowConstants constants{.depthRange = {middle - 2 * whole, 4 * whole, 0, 0}};
    for (int i = 0; i < kCascades; ++i) {
        const float radius = smallest * std::pow(whole / smallest, float(i) / (kCascades - 1));
        const float texel = 2 * radius / float(side);
        const float stride = texel * float(side >> 3);
        const vec2 centre =
            i == kCascades - 1 ? vec2{bounds_.centre() * axes} : round(vec2{nearest * axes} / stride) * stride;
        constants.texelSizes[i] = texel;
        constants.mapFromWorld[i] =
            transpose(mat4{vec4{axes[0], radius - centre.x} / (2 * radius),
                           vec4{axes[1], radius - centre.y} / (2 * radius), vec4{-toSun, 0}, vec4{0, 0, 0, 1}});
    }
    return constants;
}

void SunShadows::draw(const GpuScene& scene, const ShadowConstants& sun, size_t firstLayer, bool poseChanged) {
    const vec2 range{sun.depthRange};
    const mat4 clipFromMap{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 1 / range.y, 0}, {-1, -1, -range.x / range.y, 1}};
    const float farthest = 1;
    for (size_t i = 0; i < kCascades; ++i) {
        const size_t layer = firstLayer + i;
        const mat4 clipFromWorld = clipFromMap * sun.mapFromWorld[i];
        const bool moved = std::exchange(drawn_[layer], clipFromWorld) != clipFromWorld;
        program_.setMat4("clipFromWorld", &clipFromWorld[0][0]);
        if (moved) {
            const std::array<GLuint, 4> nothing{kHiddenArea};
            fixedTargets_[layer].bind();
            glClearBufferfv(GL_DEPTH, 0, &farthest);
            glClearBufferuiv(GL_COLOR, 0, nothing.data());
            scene.draw(GpuScene::Pass::FixedShadow, clipFromWorld);
        }
        if (hasFilters_ && (moved || doorsMoved_ || (poseChanged && scene.hasMovingPanes())))
            drawFilter(scene, layer, clipFromWorld);
        if ((moved || poseChanged) && scene.hasMovingParts()) {
            movingTargets_[layer].bind();
            glClearBufferfv(GL_DEPTH, 0, &farthest);
            scene.draw(GpuScene::Pass::MovingShadow, clipFromWorld);
        }
    }
}

void SunShadows::update(const GpuScene& scene, vec3 eye, std::span<const vec3> toSuns, int side, bool poseChanged) {
    const gl::PassScope scope{"frame/shadows"};
    if (depths_.width() != side || (movingDepths_.width() == side) != scene.hasMovingParts() ||
        fixedTargets_.size() != toSuns.size() * kCascades || filterTargets_.empty() == hasFilters_)
        resize(side, toSuns.size(), scene.hasMovingParts());
    program_.use();
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_LESS);
    std::vector<ShadowConstants> constants(toSuns.size());
    for (size_t sun = 0; sun < toSuns.size(); ++sun) {
        if (toSuns[sun] == vec3{0}) {
            std::fill_n(&drawn_[sun * kCascades], kCascades, mat4{0});  // things may move before it is back
            continue;
        }
        constants[sun] = place(eye, toSuns[sun], side);
        constants[sun].depthRange.z = float(scene.hasMovingParts());
        draw(scene, constants[sun], sun * kCascades, poseChanged);
    }
    block_.write(constants);
    doorsMoved_ = false;
    glDisable(GL_DEPTH_CLAMP);
    glDisable(GL_DEPTH_TEST);
}

void SunShadows::bind() const {
    block_.bindUniform(kShadowBlock);
    depths_.bind(kShadowDepthUnit);
    areas_.bind(kShadowAreaUnit);
    filters_.bind(kFiltersUnit);
    movingDepths_.bind(kMovingShadowUnit);
}

}  // namespace lt
