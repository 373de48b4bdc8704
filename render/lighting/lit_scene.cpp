#include "render/lighting/lit_scene.h"

#include <fmt/core.h>

#include <bit>
#include <glm/gtc/matrix_transform.hpp>

#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "scene/lamp_groups.h"

namespace lt {
namespace {

constexpr const char* kReflectionsDefine = "#define REFLECTIONS\n";

bool isSame(const FrameConstants& a, const FrameConstants& b) {
    using Words = std::array<uint, sizeof(FrameConstants) / sizeof(uint)>;
    return std::bit_cast<Words>(a) == std::bit_cast<Words>(b);
}

/// OpenGL 4.5 promises only one sample in such textures as the G-buffer's.
bool allowsFourSamples() {
    return std::min({gl::limitOf(GL_MAX_INTEGER_SAMPLES), gl::limitOf(GL_MAX_COLOR_TEXTURE_SAMPLES),
                     gl::limitOf(GL_MAX_DEPTH_TEXTURE_SAMPLES)}) >= 4;
}

}  // namespace

void fitImage(gl::Texture& image, const char* label, GLenum format, ivec2 size) {
    if (image.id() != 0 && ivec2{image.width(), image.height()} == size) return;
    image = {label, format, {size.x, size.y}};
    image.setFilter(GL_LINEAR);
}

void LitScene::setLevel(const Level& level, const DrawList& surfaces, const Skeleton& skeleton) {
    gl::requireLimit(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, kLayersSlot + 2, "slots for storage buffers");
    level_ = &level;
    culling_ = std::make_unique<PortalCulling>(level);
    near_ = level.scene->bounds.empty() ? 0.05f : std::clamp(0.005f * length(level.scene->bounds.size()), 1e-4f, 0.05f);
    scene_ = std::make_unique<GpuScene>(level, surfaces, skeleton, scene_.get());
    shadows_.setLevel(level);
    lamps_ = level.lamps.empty() ? nullptr : std::make_unique<GpuLamps>(level, *scene_, *culling_);
    reflections_ = Reflections::of(level, *scene_);
    mayHaveHaze_ |= std::ranges::any_of(level.scene->sceneBoxes, [](const SceneBox& box) { return box.look.haze > 0; });
    constants_ = {};
    pose_ = nullptr;
    lampFactors_.clear();
    gBufferProgram_ = {{"render/geometry/mesh.vert", "render/geometry/gbuffer.frag"},
                       hasHoles(*level.scene) ? "#define HOLES" : ""};
    wasVisible_.assign(surfaces.batches.size(), false);
    meshColorsProgram_.reset();
    blendedProgram_.reset();
    hidesSome_ = false;
    if (scene_->hasBlendedParts())
        blendedProgram_.emplace(
            std::array{"render/geometry/mesh.vert", "render/lighting/blended.frag"},
            shadows_.defines() + (lamps_ ? lamps_->defines() : "") + (reflections_ ? kReflectionsDefine : ""));
    hasBake_ = false;
}

// Until there is a bake, every area is under the open sky.
void LitScene::setOpenSky() {
    const Level& level = *level_;
    CellLayout openSky{std::vector(level.areas->names().size(),
                                   LsaoGrid{.cellSize = 1, .coarser = -1, .belowHorizon = 0.4f, .outdoors = 1})};
    for (const Portal& portal : level.areas->portals()) openSky.portals.push_back(blendingOf(portal));
    setBake({.areas = level.areas, .layout = std::make_shared<CellLayout>(std::move(openSky))});
}

void LitScene::setBake(const Bake& bake) {
    bake_.set(*level_, bake);
    hasBake_ = true;
    if (reflections_) reflections_->invalidate();
    isLit_ = false;
}

void LitScene::hide(const DrawList& surfaces, const std::vector<bool>& instances) {
    scene_->hide(surfaces, instances);
    if (reflections_) reflections_->invalidate();
    hidesSome_ = std::ranges::count(instances, true) > 0;
    constants_ = {};
    pose_ = nullptr;
}

void LitScene::resize(ivec2 size, int samples) {
    samples_ = samples;
    const gl::TextureShape shape{.width = size.x, .height = size.y, .samples = samples > 1 ? samples : 0};
    words_ = {"the G-buffer", GL_RGBA32UI, shape};
    emissive_ = {"the G-buffer's emission", GL_R11F_G11F_B10F, shape};
    depth_ = {"the G-buffer's depth", GL_DEPTH_COMPONENT32F, shape};
    gBuffer_ = {"the G-buffer", {&words_, &emissive_}, &depth_};
    gBuffer_.bind();
    samplePositions_.fill(vec4{0.5f});
    for (int s = 0; s < shape.samples; ++s) glGetMultisamplefv(GL_SAMPLE_POSITION, s, &samplePositions_[s].x);
}

mat4 LitScene::clipFromWorld() const {
    return translate(constants_.clipFromRelative, -vec3{constants_.eye});
}

bool LitScene::isIndoors() const {
    const bool isPerspective = constants_.eye.w == 0;
    return isPerspective && constants_.cutHeight == kNoCut && constants_.nearestDrawn == 0 &&
           level_->areas->placeAt(constants_.eye).area != AreaId::Exterior;
}

// A back blocks light. If it were culled, each joint between two open pieces would show the sky through the wall. From
// outside backs stay culled, so that one can look into a shell.
void drawBacks(const GpuScene& scene, const mat4& clipFromWorld) {
    glCullFace(GL_FRONT);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-1, -256);  // behind any front in the same plane
    scene.draw(GpuScene::Pass::Backs, clipFromWorld);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glCullFace(GL_BACK);
}

// Two-pass occlusion culling: what showed in the last frame is drawn first, and the rest is tested against that. So the
// picture never depends on the frame before; only its cost does.
void LitScene::drawDepths(std::vector<uint> batches, bool cullsOccluded, bool isLit) {
    const gl::PassScope scope{"frame/depth"};
    const bool holes = hasHoles(*level_->scene);
    const gl::Program program{{"render/geometry/mesh.vert", "render/geometry/depth.frag"},
                              holes ? "#define HOLES" : ""};
    if (holes) program.set("isLit", isLit);
    const auto draw = [&](std::vector<uint> some) {
        program.use();
        scene_->showOnly(std::move(some));
        glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
        scene_->draw(GpuScene::Pass::Depth, clipFromWorld());
        glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    };
    if (!cullsOccluded) return draw(std::move(batches));

    std::vector<uint> known, fresh, visible;
    std::vector<Box> boxes;
    for (const uint batch : batches) {
        if (wasVisible_[batch]) known.push_back(batch);
        boxes.push_back(scene_->fixedBatches()[batch].bounds);
    }
    draw(std::move(known));
    const std::vector<uint> shows = occlusion_.findVisible(boxes, depth_, samples_);
    for (size_t i = 0; i < batches.size(); ++i) {
        if (shows[i] != 0) visible.push_back(batches[i]);
        if (shows[i] != 0 && !wasVisible_[batches[i]]) fresh.push_back(batches[i]);
        wasVisible_[batches[i]] = shows[i] != 0;
    }
    if (gl::takesGpuPaths()) draw(std::move(fresh));
    scene_->showOnly(std::move(visible));
}

void LitScene::fillGBuffer(std::vector<uint> batches, bool mayCullOccluded, bool isLit) {
    // With fewer triangles, drawing them all costs less than waiting for the GPU's answer.
    constexpr size_t kMinTrianglesToCull = 100'000;
    size_t triangles = 0;
    for (const uint batch : batches) triangles += scene_->fixedBatches()[batch].count;
    const bool cullsOccluded = mayCullOccluded && triangles >= kMinTrianglesToCull;

    const float farthest = 0;
    gBuffer_.bind();
    glClearBufferfv(GL_DEPTH, 0, &farthest);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GEQUAL);
    if (constants_.nearestDrawn > 0) glEnable(GL_CLIP_DISTANCE0);
    if (constants_.cutHeight < kNoCut) glEnable(GL_CLIP_DISTANCE1);
    const bool hasMeshColors = constants_.shading >= kWireframeShading;
    if (hasMeshColors && !meshColorsProgram_)
        meshColorsProgram_.emplace(
            std::array{"render/geometry/mesh.vert", "render/geometry/gbuffer.frag"},
            hasHoles(*level_->scene) ? "#define MESH_COLORS\n#define HOLES" : "#define MESH_COLORS");
    const gl::Program& program = hasMeshColors && meshColorsProgram_ ? *meshColorsProgram_ : gBufferProgram_;
    // A GPU is bound by writing the wide G-buffer, so depths go first. llvmpipe is bound by the triangles, and two of
    // its programs do not give a sample quite the same depth: there the depths serve only to cull.
    if (gl::takesGpuPaths() || cullsOccluded)
        drawDepths(std::move(batches), cullsOccluded, isLit && !hasMeshColors);
    else
        scene_->showOnly(std::move(batches));
    if (gl::takesGpuPaths())
        glDepthMask(GL_FALSE);
    else if (cullsOccluded)
        glClearBufferfv(GL_DEPTH, 0, &farthest);
    const gl::PassScope scope{"frame/geometry"};
    program.use();
    if (!hasMeshColors) program.set("isLit", isLit);
    drawnTriangles = scene_->draw(GpuScene::Pass::Opaque, clipFromWorld());
    glDepthMask(GL_TRUE);
    if (isIndoors() || constants_.shading == kBackFaceShading) drawBacks(*scene_, clipFromWorld());
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDisable(GL_CLIP_DISTANCE0);
    glDisable(GL_CLIP_DISTANCE1);
    glDisable(GL_DEPTH_TEST);
}

void LitScene::bindForLighting() const {
    bake_.bind();
    sky_.bind();
    scene_->bindCuts();
    shadows_.bind();
    if (reflections_) reflections_->bind();
    words_.bind(kGBufferUnit);
    emissive_.bind(kGBufferUnit + 1);
    depth_.bind(kGBufferUnit + 2);
}

gl::Program LitScene::lightingProgram(const char* shader, const std::string& defines, int samples) const {
    const gl::Program program{shader, fmt::format("#define SAMPLES {}\n{}{}{}", samples,
                                                  gl::takesGpuPaths() ? "" : "#define BUFFER_TEXTURES\n",
                                                  shadows_.defines() + (lamps_ ? lamps_->defines() : ""), defines)};
    if (lamps_) lamps_->bind(program);
    return program;
}

gl::Program LitScene::layersProgram(int samples) const {
    return lightingProgram("render/lighting/layers.comp",
                           std::string{reflections_ ? kReflectionsDefine : ""} + (mayHaveHaze_ ? "#define HAZE" : ""),
                           samples);
}

void LitScene::drawProbes() {
    bindForLighting();
    haze_.bindClearAir();
    const gl::Program lighting = layersProgram(1);
    reflections_->draw({*scene_, *culling_, gBufferProgram_, lighting, constants_}, probesAFrame);
    block_.bindUniform(kFrameBlock);
}

void LitScene::drawShadows(const Frame& frame, const RenderSettings& settings) {
    const bool posed = std::exchange(shadowsMissPose_, false);
    std::vector<vec3> toSuns{constants_.sunColor.w > 0 ? vec3{constants_.toSun} : vec3{0}};
    if (lamps_) {
        lamps_->update(*frame.pose, rides_, posed, frame.camera.position, settings);
        std::ranges::copy(lamps_->toSuns(), std::back_inserter(toSuns));
    }
    shadows_.update(*scene_, frame.camera.position, toSuns, settings.shadowSize, posed);
}

void LitScene::findContacts() {
    const gl::PassScope scope{"frame/contact shadows"};
    const ivec2 size = (ivec2{constants_.size} + 1) / 2;
    for (size_t step = 0; step < contacts_.size(); ++step) {
        fitImage(contacts_[step], "the contact shadows", GL_RG32F, size);
        contacts_[step].bindImage(0, GL_WRITE_ONLY);
        gl::Program{"render/shadows/contact_shadows.comp",
                    fmt::format("#define SAMPLES {}\n{}", samples_, step > 0 ? "#define BLUR" : "")}
            .dispatchPixels(size.x, size.y);
        contacts_[step].bind(kContactUnit);
    }
}

void LitScene::lightLayers() {
    const ivec2 size{constants_.size};
    if (constants_.hasContactShadows != 0) findContacts();
    if (!haze_.isClear())
        haze_.light(lightingProgram("render/haze/haze.comp", "", samples_),
                    gl::Program{"render/haze/haze.comp", "#define SAMPLES 1\n#define BLUR"}, size);
    haze_.bind();
    fitImage(distant, "the distant view", GL_RGBA16F, size);
    fitImage(near, "the near scene", GL_RGBA16F, size);
    fitImage(depthAndBone, "depths and bones", GL_RG32F, size);
    const gl::PassScope scope{"frame/1 distant, 2 near"};
    distant.bindImage(0, GL_WRITE_ONLY);
    near.bindImage(1, GL_WRITE_ONLY);
    depthAndBone.bindImage(2, GL_WRITE_ONLY);
    layersProgram(samples_).dispatchPixels(size.x, size.y);
}

void LitScene::describeSurfaces(bool withLight) {
    const gl::PassScope scope{"frame/surfaces"};
    const ivec2 size{constants_.size};
    fitImage(pointAndArea, "points and areas", GL_RGBA32F, size);
    fitImage(normalAndBaked, "normals and baked light", GL_RGBA32F, size);
    pointAndArea.bindImage(0, GL_WRITE_ONLY);
    normalAndBaked.bindImage(1, GL_WRITE_ONLY);
    if (!withLight)
        return gl::Program{"render/lighting/surfaces.comp", "#define SAMPLES 1"}.dispatchPixels(size.x, size.y);
    fitImage(allLight, "the light", GL_RGBA32F, size);
    allLight.bindImage(2, GL_WRITE_ONLY);
    lightingProgram("render/lighting/surfaces.comp", "#define LIGHT", samples_).dispatchPixels(size.x, size.y);
}

void LitScene::draw(const Frame& frame, const RenderSettings& settings, View view, ivec2 size) {
    if (!hasBake_) setOpenSky();
    const bool surfaces = showsSurfaces(view);
    const int samples = settings.antiAliasing && !surfaces && allowsFourSamples() ? 4 : 1;
    const bool resized = samples != samples_ || ivec2{depth_.width(), depth_.height()} != size;
    if (resized) resize(size, samples);

    const FrameConstants before = constants_;
    const Daylight day = daylightOf(settings, sunIn(*level_->scene, *frame.pose));
    constants_ = frameConstants(frame, settings, day, size, frame.camera.near > 0 ? frame.camera.near : near_);
    std::ranges::copy(samplePositions_, constants_.samplePositions);
    constants_.nearestDrawn = view == View::Distant ? frame.look.farDistance : 0;
    if (frame.camera.halfHeight > 0) constants_.nearestDrawn = std::max(constants_.nearestDrawn, frame.camera.near);
    const uint firstLayer = bake_.isLit(kLsaoLampLayer) ? 0 : 1;
    const Daylight::Factors factors = day.factorsFor(bake_.sunLayer());
    constants_.ambientColor = {factors.ambient, settings.normalPush};
    constants_.sunLayerColor = {factors.sunLayer, Daylight::holdsSkyImage(bake_.sunLayer())};
    if (sky_.set(day.skyImage)) isLit_ = false;
    const uint endOfLayers = bake_.isLit(kLsaoSunLayer) && factors.sunLayer != vec3{0} ? 2 : 1;
    constants_.layers = firstLayer | endOfLayers << 2;
    constants_.shading = showsGeometry(view) ? kWorkLightShading + uint(view) - uint(View::WorkLight) : kLitShading;
    block_.write(&constants_, sizeof constants_);
    block_.bindUniform(kFrameBlock);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);

    const bool hasNewPose = std::exchange(pose_, frame.pose) != frame.pose;
    const bool posed = hasNewPose && scene_->hasMovingParts();
    shadowsMissPose_ |= posed;
    if ((hasNewPose && lamps_) || showsLight_ != showsLight(view)) isLit_ = false;
    showsLight_ = showsLight(view);
    if (hasNewPose) rides_ = ridesIn(*level_, *frame.pose, frame.ridingDoors);
    if (bake_.setDoors(frame.doors)) isLit_ = false;
    const bool dimmed =
        !frame.lampFactors.empty() && std::exchange(lampFactors_, frame.lampFactors) != frame.lampFactors;
    if (dimmed) scene_->dimEmission(lampFactors_);
    if (bake_.setLamps(namedFactors(*level_->scene, lampFactors_))) isLit_ = false;
    if (lamps_ && lamps_->setLamps(lampFactors_, frame.triedLamp)) isLit_ = false;
    if (bake_.setRides(rides_, day)) isLit_ = false;
    shadows_.setDoors(frame.doors);
    const bool hasOtherShutDoors = culling_->setDoors(frame.doors);
    if (hasOtherShutDoors && lamps_) lamps_->findEntrancesAgain();
    const bool culls = settings.portalCulling && frame.camera.halfHeight == 0 && constants_.cutHeight == kNoCut &&
                       constants_.nearestDrawn == 0 && !hidesSome_ && !showsGeometry(view);
    const std::array cullings{culls, settings.occlusionCulling};
    if (posed) scene_->setPose(*frame.pose, rides_);
    const bool switched = std::exchange(showsSurfaces_, surfaces) != surfaces;
    const bool moved = std::exchange(culls_, cullings) != cullings || before.cutHeight != constants_.cutHeight ||
                       resized || posed || switched || dimmed || hasOtherShutDoors ||
                       before.clipFromRelative != constants_.clipFromRelative || before.eye != constants_.eye ||
                       before.nearestDrawn != constants_.nearestDrawn || before.shading != constants_.shading;
    if (moved) {
        const std::vector<bool> areas = culls ? culling_->visibleAreas(frame.camera, size) : std::vector<bool>{};
        fillGBuffer(scene_->batchesInView(clipFromWorld(), areas), settings.occlusionCulling, !surfaces);
    }
    if (!surfaces && haze_.set(*level_, frame, settings, day.hasSun(), rides_)) isLit_ = false;
    mayHaveHaze_ |= !haze_.isClear();
    if (std::exchange(reflects_, settings.reflections) != settings.reflections) isLit_ = false;
    const bool drawsProbes = !surfaces && reflections_ && reflections_->choose(frame, settings) && probesAFrame > 0;
    if (!moved && !drawsProbes && isLit_ && isSame(before, constants_) && shadowSize_ == settings.shadowSize) return;

    isLit_ = true;
    shadowSize_ = settings.shadowSize;
    if (!surfaces || showsLight_) drawShadows(frame, settings);
    if (drawsProbes) drawProbes();
    bindForLighting();
    if (surfaces)
        describeSurfaces(showsLight_);
    else
        lightLayers();
}

void LitScene::drawBlended(const gl::Framebuffer& target, float glare) const {
    if (!blendedProgram_) return;
    const gl::PassScope scope{"frame/blended"};
    target.bind();
    bindForLighting();
    depthAndBone.bind(kDepthUnit);
    if (lamps_) lamps_->bind(*blendedProgram_);
    blendedProgram_->use();
    blendedProgram_->set("glare", glare);
    if (constants_.nearestDrawn > 0) glEnable(GL_CLIP_DISTANCE0);
    if (constants_.cutHeight < kNoCut) glEnable(GL_CLIP_DISTANCE1);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_ONE, GL_SRC1_COLOR, GL_ZERO, GL_ONE);
    scene_->draw(GpuScene::Pass::Blended, clipFromWorld(), constants_.eye);
    glBlendFunc(GL_ONE, GL_ZERO);
    glDisable(GL_BLEND);
    glDisable(GL_CLIP_DISTANCE0);
    glDisable(GL_CLIP_DISTANCE1);
}

}  // namespace lt
