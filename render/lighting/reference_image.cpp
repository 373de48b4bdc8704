#include "render/lighting/reference_image.h"

#include "base/parallel.h"

namespace lt {

ReferenceImage::ReferenceImage(const Level& level, const Tracer& tracer, ReferenceKind kind, const Settings& settings,
                               View view, SurfaceImage surfaces)
    : ambient_{level, tracer, kind, settings.bake},
      surfaces_{std::move(surfaces)},
      estimates_(surfaces_.pixels.size()) {
    if (showsLight(view)) light_.emplace(level, tracer, kind, settings);
}

void ReferenceImage::addPaths(int paths, const Progress& progress) {
    const size_t chunk = size_t{16384} * coreCount() / paths + 1;
    const uint stream = hashBits(++rounds_);
    for (size_t first = 0; first < estimates_.size(); first += chunk) {
        report(progress, "tracing the reference", float(first) / float(estimates_.size()));
        parallelFor(std::min(chunk, estimates_.size() - first), [&](size_t i) {
            const SurfaceImage::Pixel& pixel = surfaces_.pixels[first + i];
            if (pixel.isSky()) return;
            const auto estimate = [&](const auto& reference) {
                return reference.estimate(pixel.point, pixel.normal, AreaId(pixel.area), paths,
                                          stream + uint(first + i));
            };
            estimates_[first + i].add(light_ ? estimate(*light_).luminance : estimate(ambient_));
        });
    }
}

float ReferenceImage::filtered(ivec2 pixel) const {
    const ivec2 size = surfaces_.size;
    const SurfaceImage::Pixel& own = surfaces_.pixels[size_t(pixel.y) * size.x + pixel.x];
    if (own.isSky()) return 1;
    const int widest = std::clamp(size.y / 20, 3, 10);
    Estimate sum = estimates_[size_t(pixel.y) * size.x + pixel.x];
    for (int ring = 1; ring <= widest && !(sum.standardError() < 0.05 * sum.mean() && ring > 1); ++ring) {
        for (int y = -ring; y <= ring; ++y) {
            for (int x = -ring; x <= ring; x += std::abs(y) == ring ? 1 : 2 * ring) {
                const ivec2 at = pixel + ivec2{x, y};
                if (at != clamp(at, ivec2{0}, size - 1)) continue;
                const size_t index = size_t(at.y) * size.x + at.x;
                const SurfaceImage::Pixel& other = surfaces_.pixels[index];
                const vec3 apart = other.point - own.point;
                if (other.area == own.area && dot(other.normal, own.normal) > 0.95f &&
                    std::abs(dot(apart, own.normal)) < 0.003f + 0.15f * length(apart) && length(apart) < 1)
                    sum.add(estimates_[index]);
            }
        }
    }
    return float(sum.mean());
}

FloatImage ReferenceImage::values() const {
    FloatImage image{surfaces_.size.x, surfaces_.size.y};
    parallelFor(image.height, [&](size_t y) {
        for (int x = 0; x < image.width; ++x) std::fill_n(image.at(x, int(y)), 4, filtered({x, y}));
    });
    return image;
}

FloatImage ReferenceImage::error(const FloatImage& reference, float floor) const {
    FloatImage image = reference;
    for (size_t i = 0; i < image.channels.size(); ++i)
        image.channels[i] =
            std::log2(std::max(surfaces_.pixels[i / 4].baked, floor) / std::max(reference.channels[i], floor));
    return image;
}

}  // namespace lt
