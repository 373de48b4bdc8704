#include <map>
#include "bake/gpu/gpu_generator.h"
#include "bake/rays/gpu_first_light.h"
#include "bake/rays/gpu_rays.h"
#include "base/gl/pass_timer.h"
#include "level/lights/emitter_tree.h"

namespace lt {
namespace {

#include "bake/rays/emitter_node.glsl"

static_assert(sizeof(EmitterNode) == 128);  // the std430 stride

std::vector<EmitterNode> gpuNodesOf(const EmitterTree& tree) {
    std::vector<EmitterNode> nodes;
    for (const EmitterTree::Node& node : tree.nodes()) {
        const Emitter& emitter = tree.emitters()[node.emitter];
        nodes.push_back({node.bounds.min, node.power, node.bounds.max, node.second, node.normals.min,
                         node.area ? uint(*node.area) : kMixedAreas, vec4{node.normals.max, 0},
                         vec4{emitter.triangle[0], 0}, vec4{emitter.triangle[1], 0}, vec4{emitter.triangle[2], 0},
                         vec4{emitter.radiance, 0}});
    }
    return nodes;
}

std::vector<uint> rootsOf(const EmitterTree& tree, size_t areas) {
    std::vector<uint> roots(areas);
    for (const auto& [area, root] : tree.roots()) roots[size_t(area)] = root;
    return roots;
}

class GpuEmitterGenerator : public GpuGenerator {
public:
    GpuEmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters, BakeMemory& memory)
        : GpuGenerator{input, memory, true},
          nodes_{"the emitters' tree", gpuNodesOf(emitters)},
          roots_{"each area's emitters", rootsOf(emitters, input.level.areas->names().size())} {
        bindForRays(input, gpuLevel(), program_);  // so that the caller learns now if the level does not fit
    }

private:
    void addLines(const Pass& pass, const Slots& slots, const std::function<void(float)>& tick) override {
        constexpr size_t kPointsADispatch = 1 << 22;  // far under the 2 s after which a driver resets the GPU
        constexpr size_t kMaxPointsAThread = 4;       // llvmpipe ends a shader's loops after 65,535 rounds in all
        const gl::PassScope scope{"rays/emitters"};
        bindForRays(input(), gpuLevel(), program_);
        nodes_.bindStorage(kEmitterSlot);
        roots_.bindStorage(kEmitterRootSlot);
        sites().bindStorage(kRaySiteSlot);
        slots.cells.bindStorage(kRayActiveSlot);
        slots.sums.bindStorage(kRaySumSlot);
        const size_t points = pass.lines.size() / kRaysAnEmitterPoint;
        program_.set("slotCount", uint(pass.cells.size()));
        program_.set("pointCount", uint(points));
        program_.set("seed", pass.lines[0].random);
        const size_t step =
            std::clamp<size_t>(kPointsADispatch / pass.cells.size(), 1, kMaxPointsAThread * slots.lanes);
        for (size_t first = 0; first < points; first += step) {
            tick(float(first) / float(points));
            program_.set("firstPoint", uint(first));
            program_.set("lastPoint", uint(std::min(first + step, points)));
            program_.dispatchThreads(pass.cells.size(), slots.lanes);
            glFlush();
        }
    }

    gl::Program program_{"bake/rays/emitters.comp", defines()};
    gl::Buffer nodes_, roots_;
};

}  // namespace

std::unique_ptr<Generator> makeGpuEmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters,
                                                   BakeMemory& memory) {
    gl::requireLimit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, kSlotCount, "storage buffers in a compute shader");
    return std::make_unique<GpuEmitterGenerator>(input, emitters, memory);
}

}  // namespace lt
