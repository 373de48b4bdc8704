#include "assets/kit/textures.h"

#include "base/random.h"

namespace lt::kit {

MaterialSpec textured(GltfWriter& out, MaterialSpec spec, const Pattern& pattern, int side) {
    std::vector<Texel> texels;
    for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) texels.push_back(pattern((vec2{x, y} + 0.5f) / float(side)));
    const auto height = [&](int x, int y) {
        return texels[(y + side) % side * side + (x + side) % side].height * float(side) / 2;
    };
    Image colors{side, side};
    Image normals{side, side};
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const vec4 color{pow(clamp(texels[y * side + x].color, 0.0f, 1.0f), vec3{1 / 2.2f}), 1};
            const vec4 normal{
                normalize(vec3{height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), 1}), 1};
            for (int c = 0; c < 4; ++c) {
                colors.at(x, y)[c] = uint8_t(std::lround(color[c] * 255));
                normals.at(x, y)[c] = uint8_t(std::lround((normal[c] + 1) * 127.5f));
            }
        }
    }
    spec.color = vec3{1};
    spec.colorMap = out.texture(colors);
    spec.normalMap = out.texture(normals);
    return spec;
}

Pattern masonry(const Masonry& wall) {
    return [wall](vec2 uv) {
        const vec2 blocks{wall.blocks};
        const auto row = uint(uv.y * blocks.y);
        const vec2 at = uv * blocks + vec2{0.5f * float(row % 2) + wall.stagger * unitFloat(hashBits(row)), 0};
        const uint stone = hashBits(uint(at.x) % wall.blocks.x + 97 * row);
        const float grain = roughNoise(uv * 24.0f, 5, 4, 24) - 0.5f;
        const float stain = roughNoise(uv * 3.0f, 11, 5, 3) - 0.5f;
        const vec2 toEdge = (0.5f - abs(fract(at) - 0.5f)) / blocks;
        const float face =
            glm::smoothstep(0.2f, 1.0f, std::min(toEdge.x, toEdge.y) / wall.joint + 3 * wall.wear * grain);
        const vec3 own =
            1.0f + wall.wear * ((unitFloat(stone) - 0.5f) + vec3{0.2f, 0, -0.2f} * (unitFloat(hashBits(stone)) - 0.5f));
        return Texel{mix(wall.jointColor, wall.color * own, face) * (1 + wall.wear * (1.3f * grain + 1.8f * stain)),
                     0.6f * wall.joint * face + wall.wear * (0.012f * grain + 0.03f * stain)};
    };
}

Pattern mottled(vec3 dark, vec3 light, int blotches, float relief) {
    return [=](vec2 uv) {
        const float broad = roughNoise(uv * float(blotches), 3, 6, blotches);
        const float fine = roughNoise(uv * 48.0f, 17, 3, 48);
        return Texel{mix(dark, light, glm::smoothstep(0.2f, 0.8f, 0.65f * broad + 0.35f * fine)),
                     relief * (broad + 0.12f * fine)};
    };
}

}  // namespace lt::kit
