#include "render/lighting/sun_shadows.h"

#include "base/gl/pass_timer.h"

namespace lt {

void SunShadows::setScene(const Scene& scene) {
    bounds_ = scene.bounds.empty() ? Box{vec3{-1}, vec3{1}} : scene.bounds;
    program_ = {{"render/geometry/mesh.vert", "render/lighting/shadow.frag"},
                hasHoles(scene) ? "#define SHADOW\n#define HOLES" : "#define SHADOW"};
    drawn_ = {};
}

void SunShadows::resize(int side, bool hasMovingParts) {
    const int movingSide = hasMovingParts ? side : 1;
    depths_ = {"the sun's depths", GL_DEPTH_COMPONENT32F, {.width = side, .height = side, .layers = kCascades}};
    areas_ = {"the sun's areas", GL_R16UI, {.width = side, .height = side, .layers = kCascades}};
    movingDepths_ = {"the sun's moving depths",
                     GL_DEPTH_COMPONENT32F,
                     {.width = movingSide, .height = movingSide, .layers = kCascades}};
    for (int i = 0; i < kCascades; ++i) {
        fixedTargets_[i] = {"a cascade", {&areas_}, &depths_, i};
        movingTargets_[i] = {"a moving cascade", {}, &movingDepths_, i};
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

void SunShadows::update(const GpuScene& scene, vec3 eye, vec3 toSun, int side, bool poseChanged) {
    const gl::PassScope scope{"frame/shadows"};
    if (depths_.width() != side || (movingDepths_.width() == side) != scene.hasMovingParts())
        resize(side, scene.hasMovingParts());
    ShadowConstants constants = place(eye, toSun, side);
    constants.depthRange.z = float(scene.hasMovingParts());
    block_.write(&constants, sizeof constants);

    const vec2 range{constants.depthRange};
    const mat4 clipFromMap{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 1 / range.y, 0}, {-1, -1, -range.x / range.y, 1}};
    const float farthest = 1;
    program_.use();
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_LESS);
    for (int i = 0; i < kCascades; ++i) {
        const mat4 clipFromWorld = clipFromMap * constants.mapFromWorld[i];
        const bool moved = std::exchange(drawn_[i], clipFromWorld) != clipFromWorld;
        program_.setMat4("clipFromWorld", &clipFromWorld[0][0]);
        if (moved) {
            const std::array<GLuint, 4> nothing{kHiddenArea};
            fixedTargets_[i].bind();
            glClearBufferfv(GL_DEPTH, 0, &farthest);
            glClearBufferuiv(GL_COLOR, 0, nothing.data());
            scene.draw(GpuScene::Pass::FixedShadow, clipFromWorld);
        }
        if ((moved || poseChanged) && scene.hasMovingParts()) {
            movingTargets_[i].bind();
            glClearBufferfv(GL_DEPTH, 0, &farthest);
            scene.draw(GpuScene::Pass::MovingShadow, clipFromWorld);
        }
    }
    glDisable(GL_DEPTH_CLAMP);
    glDisable(GL_DEPTH_TEST);
}

void SunShadows::bind() const {
    block_.bindUniform(kShadowBlock);
    depths_.bind(kShadowDepthUnit);
    areas_.bind(kShadowAreaUnit);
    movingDepths_.bind(kMovingShadowUnit);
}

}  // namespace lt
