#include "render/renderer.h"

#include "base/gl/context.h"
#include "base/gl/pass_timer.h"

namespace lt {
namespace {

template <class Channel>
ImageOf<Channel> flipped(ImageOf<Channel> image) {
    for (int y = 0; y < image.height / 2; ++y)
        std::swap_ranges(image.at(0, y), image.at(0, y + 1), image.at(0, image.height - 1 - y));
    return image;
}

template <class Channel>
ImageOf<Channel> readImage(const gl::Texture& texture, GLenum type) {
    ImageOf<Channel> image{texture.width(), texture.height()};
    texture.read(type, image.channels.data(), image.channels.size() * sizeof(Channel));
    gl::checkErrors("drawing");
    return flipped(std::move(image));
}

}  // namespace

void Renderer::setLevel(const Level& level, const DrawList& surfaces) {
    skeleton_ = std::make_unique<Skeleton>(*level.scene);
    lit_.setLevel(level, surfaces, *skeleton_);
    mayGlow_ = std::ranges::any_of(level.scene->sceneBoxes, [](const SceneBox& box) { return box.look.bloom > 0; });
    mayVeil_ = std::ranges::any_of(level.scene->sceneBoxes, [](const SceneBox& box) { return box.look.veil > 0; });
}

void Renderer::takeValues(const gl::Texture& source, Mode mode, float exposure) {
    takeValues_.program().set("mode", uint(mode));
    takeValues_.program().set("exposure", exposure);
    takeValues_.run(values_, {&source, mode == Mode::Areas ? &lit_.normalAndBaked : &source});
}

void Renderer::show(Mode mode, float exposure) {
    {
        const gl::PassScope scope{"frame/tone curve"};
        show_.program().set("mode", uint(mode));
        show_.program().set("exposure", exposure);
        show_.run(picture_, {&values_, mode == Mode::Error ? &lit_.normalAndBaked : &values_});
    }
    glFlush();  // so that the GPU draws this frame while the host culls the next
}

void Renderer::finish(const Frame& frame, const RenderSettings& settings) {
    const float span = frame.blurSpan(settings);
    const gl::Texture* picture = &hdr_.composite;
    if (const auto* blurred = cameraBlur_.apply(*picture, frame, settings.cameraBlur ? span : 0)) picture = blurred;
    if (const auto* blurred =
            boneBlur_.apply(*picture, lit_.depthAndBone, *skeleton_, frame, settings.boneBlur ? span : 0))
        picture = blurred;
    const bool glows = frame.look.bloom > 0 || frame.look.veil > 0;
    const ivec2 size{picture->width(), picture->height()};
    hdr_.combine(*picture, glows ? veil_.glowWith(hdr_.mixed, frame.look, exposure_, size) : *picture,
                 vec3{float(glows)}, exposure_, values_);
}

void Renderer::drawLight(const Frame& frame, const RenderSettings& settings, View view) {
    hdr_.compose(lit_, frame.look, exposure_);
    // Once it has begun, a history is kept up for the next box that shows it.
    mayGlow_ |= frame.look.bloom > 0 || view >= View::Masked;
    mayVeil_ |= frame.look.veil > 0;
    if (mayGlow_) hdr_.glow(lit_, frame, settings, exposure_);
    if (mayVeil_) veil_.gather(hdr_.composite, frame, settings, exposure_);
    if (view >= View::Enlarged) hdr_.enlarge();

    if (view == View::Final) {
        finish(frame, settings);
    } else if (view == View::Combined) {
        hdr_.combine(hdr_.composite, hdr_.enlarged, frame.look.tint * frame.look.bloom, exposure_, values_);
    } else {
        const std::array steps{&lit_.distant, &lit_.near,  &hdr_.composite, &hdr_.masked,
                               &hdr_.reduced, &hdr_.mixed, &hdr_.stored,    &hdr_.enlarged};
        takeValues(*steps[size_t(view) - size_t(View::Distant)], view <= View::Near ? Mode::Layer : Mode::Light,
                   exposure_);
    }
    show(Mode::Light, 1);
}

void Renderer::drawGeometry(Frame frame, RenderSettings settings, View view, ivec2 size) {
    frame.look = {};
    settings.exposure = 0;
    exposure_ = 1;
    lit_.draw(frame, settings, view, size);
    hdr_.compose(lit_, frame.look, exposure_);
    takeValues(hdr_.composite, Mode::Light, exposure_);
    show(view == View::Unlit ? Mode::Ambient : Mode::Light, 1);
}

void Renderer::draw(const Frame& frame, const RenderSettings& settings, View view, ivec2 size) {
    fitImage(values_, "the picture's values", GL_RGBA32F, size);
    fitImage(picture_, "the picture", GL_RGBA8, size);
    if (showsGeometry(view)) return drawGeometry(frame, settings, view, size);
    exposure_ = std::exp2(frame.look.exposure + settings.exposure);
    lit_.draw(frame, settings, view, size);
    if (!showsSurfaces(view)) return drawLight(frame, settings, view);
    if (showsLight(view)) {
        takeValues(lit_.allLight, Mode::Light, 1);
        return show(Mode::Light, exposure_);
    }
    const Mode mode = view == View::Areas ? Mode::Areas : Mode::Ambient;
    takeValues(mode == Mode::Areas ? lit_.pointAndArea : lit_.normalAndBaked, mode, 1);
    show(mode, mode == Mode::Areas ? 1 : exposure_);
}

void Renderer::showTraced(const FloatImage& values, View view) {
    fitImage(traced_, "the reference", GL_RGBA32F, {values.width, values.height});
    traced_.write(GL_FLOAT, flipped(values).channels.data());
    takeValues(traced_, Mode::Light, 1);
    show(showsError(view) ? Mode::Error : Mode::Ambient, exposure_);
}

Image Renderer::readPicture() const {
    return readImage<uint8_t>(picture_, GL_UNSIGNED_BYTE);
}

FloatImage Renderer::readValues() const {
    return readImage<float>(values_, GL_FLOAT);
}

SurfaceImage Renderer::readSurfaces() const {
    const FloatImage first = readImage<float>(lit_.pointAndArea, GL_FLOAT);
    const FloatImage second = readImage<float>(lit_.normalAndBaked, GL_FLOAT);
    const AreaMap& map = *lit_.level().areas;
    SurfaceImage image{{first.width, first.height}};
    for (size_t i = 0; i < first.channels.size(); i += 4) {
        const float* a = &first.channels[i];
        const float* b = &second.channels[i];
        const vec3 point{a[0], a[1], a[2]};
        // The references know no moving rooms, and take their surfaces for those of the area round them.
        const float area = a[3] < float(map.names().size()) ? a[3] : float(map.placeAt(point).area);
        image.pixels.push_back({point, area, {b[0], b[1], b[2]}, b[3]});
    }
    return image;
}

}  // namespace lt
