#include "bake/rays/gpu_rays.h"

#include <atomic>

#include "base/error.h"
#include "level/trace/embree.h"

namespace lt {
namespace {

#include "bake/rays/bvh.glsl"

static_assert(sizeof(BvhNode) == 64);  // the std430 stride

/// Embree chooses the splits. All that it holds of a child is the two words that its parent gets.
class BvhBuilder {
public:
    explicit BvhBuilder(size_t facets) : nodes_{std::make_unique_for_overwrite<BvhNode[]>(facets + 1)} {}

    gl::Buffer build(std::span<RTCBuildPrimitive> boxes) {
        const std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device{rtcNewDevice(nullptr), rtcReleaseDevice};
        const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> bvh{rtcNewBVH(device.get()), rtcReleaseBVH};
        RTCBuildArguments arguments = rtcDefaultBuildArguments();
        arguments.maxDepth = kMaxBvhDepth - 2;
        arguments.minLeafSize = arguments.maxLeafSize = 2;
        arguments.bvh = bvh.get();
        arguments.primitives = boxes.data();
        arguments.primitiveCount = arguments.primitiveArrayCapacity = boxes.size();
        arguments.createNode = createNode;
        arguments.setNodeChildren = setChildren;
        arguments.setNodeBounds = setBounds;
        arguments.createLeaf = createLeaf;
        arguments.userPtr = this;
        const auto* top = boxes.empty() ? nullptr : static_cast<const uvec2*>(rtcBuildBVH(&arguments));
        if (!top && !boxes.empty()) throw MachineError{"Embree could not build a hierarchy of the level for the GPU"};
        // The top may be a leaf, so the root is one more node.
        constexpr float kEndless = 1e15f;
        const BvhChild none{vec3{kEndless}, kNoFacet, vec3{kEndless}, kNoFacet};
        nodes_[0] = {{top ? BvhChild{vec3{-kEndless}, top->x, vec3{kEndless}, top->y} : none, none}};
        return {"the triangles' hierarchy", count_ * sizeof(BvhNode), nodes_.get()};
    }

private:
    static void* childWith(RTCThreadLocalAllocator allocator, uvec2 words) {
        return new (rtcThreadLocalAlloc(allocator, sizeof words, alignof(uvec2))) uvec2{words};
    }
    static BvhNode& nodeOf(void* child, void* builder) {
        return static_cast<BvhBuilder*>(builder)->nodes_[static_cast<const uvec2*>(child)->x];
    }

    static void* createNode(RTCThreadLocalAllocator allocator, unsigned, void* builder) {
        return childWith(allocator, {static_cast<BvhBuilder*>(builder)->count_++, kNoFacet});
    }
    static void* createLeaf(RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* boxes, size_t count, void*) {
        return childWith(allocator, {boxes[0].primID | kBvhLeafBit, count > 1 ? boxes[1].primID : kNoFacet});
    }
    static void setChildren(void* node, void** children, unsigned count, void* builder) {
        for (unsigned i = 0; i < count; ++i) {
            BvhChild& child = nodeOf(node, builder).children[i];
            child.first = static_cast<const uvec2*>(children[i])->x;
            child.second = static_cast<const uvec2*>(children[i])->y;
        }
    }
    static void setBounds(void* node, const RTCBounds** bounds, unsigned count, void* builder) {
        for (unsigned i = 0; i < count; ++i) {
            BvhChild& child = nodeOf(node, builder).children[i];
            child.low = {bounds[i]->lower_x, bounds[i]->lower_y, bounds[i]->lower_z};
            child.high = {bounds[i]->upper_x, bounds[i]->upper_y, bounds[i]->upper_z};
        }
    }

    std::unique_ptr<BvhNode[]> nodes_;
    std::atomic<uint> count_ = 1;
};

void prepareForRays(const Level& level, bool visAreas, GpuLevel& gpu) {
    const SmallFacets small{level, gpu.pixels, visAreas};
    const auto boxes = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(small.size());
    std::vector<uint> shadows(small.size());
    small.forEach([&](size_t index, const SmallFacets::Piece& piece) {
        // More than the rounding, and than the distance by which rays.glsl breaks ties.
        const Box tight = triangleOf(piece.facet).bounds();
        const Box box = tight.grown(1e-3f + 1e-6f * maxOf(max(abs(tight.min), abs(tight.max))));
        boxes[index] = {box.min.x, box.min.y, box.min.z, 0, box.max.x, box.max.y, box.max.z, uint(index)};
        if (!piece.surface) return;
        const bool castsShadow = level.scene->instances[piece.surface->instance].castsShadow;
        shadows[index] = castsShadow ? level.fittings.ofSurface(*piece.surface) : kShadowless;
    });
    gpu.shadows = {"the triangles' shadows", shadows};
    gpu.bvh = BvhBuilder{small.size()}.build({boxes.get(), small.size()});
}

}  // namespace

void bindForRays(const GeneratorInput& input, GpuLevel& level, const gl::Program& program) {
    if (level.bvh.id() == 0) prepareForRays(input.level, input.settings.visAreas, level);
    level.layout.bind(level.shadows);  // no ray reads the cells' words
    level.bvh.bindStorage(kBvhSlot);
    level.facets.facets.bindStorage(kFacetSlot);
    level.facets.colors.bindStorage(kFacetColorSlot);
    level.facets.cuts.bindStorage(kCutSlot);
    program.set("visAreas", input.settings.visAreas);
}

}  // namespace lt
