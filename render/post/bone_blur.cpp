#include "render/post/bone_blur.h"

#include "base/gl/pass_timer.h"
#include "render/lighting/lit_scene.h"

namespace lt {

const gl::Texture* BoneBlur::apply(const gl::Texture& picture, const gl::Texture& depthAndBone,
                                   const Skeleton& skeleton, const Frame& frame, float span) {
    if (span <= 0 || frame.pose == frame.previousPose) return nullptr;
    const ivec2 size{picture.width(), picture.height()};
    const auto project = [&](const Camera& camera, vec3 point) {
        const vec3 at = camera.project(point, size);
        return vec3{at.x, float(size.y) - at.y, at.z};
    };
    std::vector<Polygon> polygons;
    Box all;
    for (size_t b = 0; b < skeleton.bones().size(); ++b) {
        const Bone& bone = skeleton.bones()[b];
        std::array<vec3, 2> ends{};
        std::array<vec2, 2> trails{};
        float nearest = kInfinity;
        for (int i = 0; i < 2; ++i) {
            // A bone trails by its motion through the world or across the picture, whichever is less: a character who
            // stands while the camera turns is as sharp as one whom the camera keeps up with.
            ends[i] = project(frame.camera, bone.endAt(i, *frame.pose));
            const vec3 throughWorld = project(frame.camera, bone.endAt(i, *frame.previousPose));
            const vec3 acrossPicture = project(frame.previousCamera, bone.endAt(i, *frame.previousPose));
            trails[i] = std::ranges::min(vec2{throughWorld - ends[i]}, vec2{acrossPicture - ends[i]}, {},
                                         [](vec2 v) { return length(v); }) *
                        span;
            nearest = std::min({nearest, ends[i].z, throughWorld.z, acrossPicture.z});
        }
        const float metres = bone.radiusAt(*frame.pose);
        if (!(nearest > metres) || std::max(length(trails[0]), length(trails[1])) < 0.5f) continue;
        const float radius =
            2 + 1.3f * metres * float(size.y) /
                    (2 * frame.camera.halfExtent(size).y * (frame.camera.halfHeight > 0 ? 1 : nearest));
        Box bounds;
        for (int i = 0; i < 2; ++i)
            for (const vec2 corner : {vec2{ends[i]}, vec2{ends[i]} + trails[i]}) bounds.add(vec3{corner, 0});
        bounds = bounds.grown(radius);
        all.add(bounds);
        polygons.push_back({{vec2{ends[0]}, vec2{ends[1]}},
                            {trails[0], trails[1]},
                            {vec2{bounds.min}, vec2{bounds.max}},
                            {b + 1, radius, 0, 0}});
    }
    if (polygons.empty()) return nullptr;

    const gl::PassScope scope{"frame/bone blur"};
    fitImage(blurred_, "the bone blur", GL_RGBA16F, size);
    polygons_.write(polygons);
    polygons_.bindStorage(0);
    const vec4 allBounds{vec2{all.min}, vec2{all.max}};
    blur_.program().set("polygonCount", uint(polygons.size()));
    blur_.program().setVec4("allBounds", &allBounds.x);
    blur_.run(blurred_, {&picture, &depthAndBone});
    return &blurred_;
}

}  // namespace lt
