#include "render/post/camera_blur.h"

#include "base/gl/pass_timer.h"
#include "render/lighting/lit_scene.h"

namespace lt {

const gl::Texture* CameraBlur::apply(const gl::Texture& composite, const Frame& frame, float span) {
    if (span <= 0 || frame.camera == frame.previousCamera) return nullptr;
    const gl::PassScope scope{"frame/camera blur"};
    constexpr int kTile = 32;
    const ivec2 size{composite.width(), composite.height()};
    fitImage(nearest_, "tiles' nearest depths", GL_R32F, (size + kTile - 1) / kTile);
    fitImage(nearestAround_, "the nearest depths round tiles", GL_R32F, (size + kTile - 1) / kTile);
    fitImage(blurred_, "the camera blur", GL_RGBA16F, size);

    // The shutter is centred on the frame, so that the blur moves nothing from where it is.
    for (const auto& [uniform, ago] : {std::pair{"clipAtOpening", span / 2}, {"clipAtClosing", -span / 2}}) {
        const Camera camera = mixCameras(frame.camera, frame.previousCamera, ago);
        const mat4 clip = camera.clipFromRelative(frame.camera.position, size, 1);
        dilateNearest_.program().setMat4(uniform, &clip[0][0]);
        blur_.program().setMat4(uniform, &clip[0][0]);
    }
    const bool travels = frame.camera.position != frame.previousCamera.position;
    if (travels) {
        findNearest_.run(nearest_, {&composite});
        dilateNearest_.run(nearestAround_, {&nearest_});
    }
    blur_.program().set("travels", travels);
    blur_.run(blurred_, {&composite, &nearestAround_});
    return &blurred_;
}

}  // namespace lt
