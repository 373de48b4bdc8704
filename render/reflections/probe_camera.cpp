#include "render/reflections/probe_camera.h"

#include "render/lighting/lit_scene.h"

namespace lt {

void ProbeCamera::resize(int side) {
    words_ = {"a probe's G-buffer", GL_RGBA32UI, {side, side}};
    emissive_ = {"a probe's emission", GL_R11F_G11F_B10F, {side, side}};
    depth_ = {"a probe's depth", GL_DEPTH_COMPONENT32F, {side, side}};
    gBuffer_ = {"a probe's G-buffer", {&words_, &emissive_}, &depth_};
    fitImage(face_, "a probe's face", GL_RGBA16F, ivec2{side});
    fitImage(nearScene_, "a probe's empty near scene", GL_RGBA16F, ivec2{side});
    fitImage(depthAndBone_, "a probe's depths", GL_RG32F, ivec2{side});
    fitImage(faces_, "a probe's faces", GL_RGBA16F, {6 * side, side});
}

void ProbeCamera::drawFace(const Stage& stage, const Camera& camera, int side) {
    constexpr float kNear = 0.01f;
    FrameConstants constants = stage.light;
    setCamera(constants, camera, ivec2{side}, kNear);
    std::ranges::fill(constants.samplePositions, vec4{0.5f});
    constants.farDistance = 0;  // so all is in the distant view
    constants.nearestDrawn = 0;
    constants.cutHeight = kNoCut;
    constants.hasContactShadows = 0;
    constants.shading = kLitShading;
    block_.write(&constants, sizeof constants);
    block_.bindUniform(kFrameBlock);

    const mat4 clipFromWorld = translate(constants.clipFromRelative, -camera.position);
    const float farthest = 0;
    gBuffer_.bind();
    glClearBufferfv(GL_DEPTH, 0, &farthest);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GEQUAL);
    stage.gBufferProgram.use();
    stage.gBufferProgram.set("isLit", true);
    stage.scene.showOnly(stage.scene.batchesInView(clipFromWorld, stage.portals.visibleAreas(camera, ivec2{side})));
    stage.scene.draw(GpuScene::Pass::Reflected, clipFromWorld);
    drawBacks(stage.scene, clipFromWorld);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDisable(GL_DEPTH_TEST);

    words_.bind(kGBufferUnit);
    emissive_.bind(kGBufferUnit + 1);
    depth_.bind(kGBufferUnit + 2);
    face_.bindImage(0, GL_WRITE_ONLY);
    nearScene_.bindImage(1, GL_WRITE_ONLY);
    depthAndBone_.bindImage(2, GL_WRITE_ONLY);
    stage.lightingProgram.dispatchPixels(side, side);
}

const gl::Texture& ProbeCamera::draw(const Stage& stage, const ProbePlace& place, int side) {
    if (face_.id() == 0 || face_.width() != side) resize(side);
    std::vector<uint> shown = stage.scene.shown();
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const vec3 forward = place.axes[axis] * (face % 2 == 0 ? 1.0f : -1.0f);
        const vec3 up = place.axes[(axis + 2) % 3];
        drawFace(stage, {place.position, quat_cast(mat3{cross(forward, up), up, -forward}), kPi / 2}, side);
        glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
        glCopyImageSubData(face_.id(), GL_TEXTURE_2D, 0, 0, 0, 0, faces_.id(), GL_TEXTURE_2D, 0, face * side, 0, 0,
                           side, side, 1);
    }
    stage.scene.showOnly(std::move(shown));
    return faces_;
}

}  // namespace lt
