// The pictures that go with a finding of the check of shots.
#include "base/parallel.h"
#include "validation/shots/shot_check.h"

namespace lt {
namespace {

void setTonedPixel(Image& image, size_t index, vec3 linear) {
    for (int channel = 0; channel < 3; ++channel)
        image.channels[4 * index + channel] = uint8_t(std::lround(srgbSteps(linear[channel] / (1 + linear[channel]))));
    image.channels[4 * index + 3] = 255;
}

}  // namespace

ShotPictures ShotCheck::picturesOf(const Finding& finding, int maxSide) const {
    constexpr vec3 kTooBright{2.2f, 0.2f, 0.12f};
    constexpr vec3 kTooDark{0.15f, 0.5f, 2.6f};
    constexpr int kLampRays = 16;
    constexpr int kStrayPaths = 4;
    const Surfel& worst = surfelOf(finding);
    const Shot& shot = list_.shots[worst.shot];
    const Camera camera = shot.cameraIn(*posed_.level.scene);
    const ShotPicture picture = readShotPicture(folder_, shot, maxSide);
    const std::vector<PixelHit> hits = posed_.tracePixels(camera, picture.size, list_.showsMaterials);
    const float exposure = (list_.showsMaterials ? 3.0f : 1.5f) / std::max(worst.median, comparison_.truthOn(worst));

    const Image blank{picture.size.x, picture.size.y};
    ShotPictures pictures{blank, blank, blank};
    parallelFor(hits.size(), [&](size_t i) {
        const PixelHit& hit = hits[i];
        // What is not judged is the engine's in both, so that it does not look like a difference.
        vec3 reference = picture.colors[i];
        vec3 mark{hit.kind == PixelHit::Kind::Sky ? 1.5f : 0.25f};
        if (hit.kind == PixelHit::Kind::Judged) {
            Random random{uint(i)};
            std::optional<SourceLight> indirect = surfels_.indirectAt(hit);
            if (!indirect) indirect = posed_.indirectAt(hit, kStrayPaths, random);
            reference =
                hit.color * ((posed_.directAt(hit, kLampRays, random) + *indirect) * comparison_.gains.bySource);
            const Surfel* surfel = surfels_.surfelAt(hit);
            const float stops = surfel ? stopsOff_[size_t(surfel - surfels_.all.data())] : 0;
            mark = mix(vec3{0.6f}, stops > 0 ? kTooBright : kTooDark, std::min(std::abs(stops) / 4, 1.0f));
        }
        if (hit.kind != PixelHit::Kind::Sky)
            mark *= 0.15f + 0.85f * std::abs(dot(hit.normal, normalize(hit.point - camera.position)));
        setTonedPixel(pictures.engine, i, picture.colors[i] * exposure);
        setTonedPixel(pictures.reference, i, reference * exposure);
        setTonedPixel(pictures.marked, i, mark);
    });
    return pictures;
}

}  // namespace lt
