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
    /// The nodes are numbered from `first`.
    BvhBuilder(std::span<RTCBuildPrimitive> boxes, uint first)
        : nodes_{std::make_unique_for_overwrite<BvhNode[]>(boxes.size())}, first_{first}, next_{first} {
        if (boxes.empty()) return;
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
        const auto* words = static_cast<const uvec2*>(rtcBuildBVH(&arguments));
        if (!words) throw MachineError{"Embree could not build a hierarchy of the level for the GPU"};
        top = *words;
    }

    uint end() const { return next_; }
    void writeTo(gl::Buffer& buffer) const {
        buffer.write(nodes_.get(), (next_ - first_) * sizeof(BvhNode), first_ * sizeof(BvhNode));
    }

    uvec2 top{kNoFacet};  ///< its parent's words for it; it may be a leaf

private:
    static void* childWith(RTCThreadLocalAllocator allocator, uvec2 words) {
        return new (rtcThreadLocalAlloc(allocator, sizeof words, alignof(uvec2))) uvec2{words};
    }
    static BvhNode& nodeOf(void* child, void* builder) {
        const BvhBuilder& self = *static_cast<BvhBuilder*>(builder);
        return self.nodes_[static_cast<const uvec2*>(child)->x - self.first_];
    }

    static void* createNode(RTCThreadLocalAllocator allocator, unsigned, void* builder) {
        return childWith(allocator, {static_cast<BvhBuilder*>(builder)->next_++, kNoFacet});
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
    uint first_;
    std::atomic<uint> next_;
};

RTCBuildPrimitive boxOf(const Facet& facet, size_t index) {
    // More than the rounding, and than the distance by which rays.glsl breaks ties.
    const Box tight = triangleOf(facet).bounds();
    const Box box = tight.grown(1e-3f + 1e-6f * maxOf(max(abs(tight.min), abs(tight.max))));
    return {box.min.x, box.min.y, box.min.z, 0, box.max.x, box.max.y, box.max.z, uint(index)};
}

/// It leaves room for as many faces of portals as the facets' buffer has.
void addSurfaces(const Level& level, GpuLevel& gpu) {
    const SmallFacets small{level, gpu.pixels};
    const size_t capacity = gpu.facets.facets.bytes() / sizeof(Facet);
    Table<RTCBuildPrimitive> boxes(small.size());
    std::vector<uint> shadows(capacity);
    small.forEach([&](size_t index, const SmallFacets::Piece& piece) {
        boxes[index] = boxOf(piece.facet, index);
        const bool castsShadow = level.scene->instances[piece.surface->instance].castsShadow;
        shadows[index] = castsShadow ? level.fittings.ofSurface(*piece.surface) : kShadowless;
    });
    const BvhBuilder surfaces{boxes, 1};
    gpu.hierarchy = {};  // or both would be held at once
    gpu.hierarchy = {{"the triangles' hierarchy", (surfaces.end() + capacity - small.size()) * sizeof(BvhNode)},
                     {"the triangles' shadows", shadows},
                     surfaces.end(),
                     surfaces.top,
                     level.fittings};
    surfaces.writeTo(gpu.hierarchy.nodes);
}

void addPortalsAndRoot(const Level& level, bool visAreas, GpuLevel& gpu) {
    const std::vector<Facet> faces = visAreas ? smallPortalFaces(level, gpu.pixels) : std::vector<Facet>{};
    Table<RTCBuildPrimitive> boxes = tabulate<RTCBuildPrimitive>(
        faces.size(), [&](size_t i) { return boxOf(faces[i], gpu.facets.surfaceCount + i); });
    const BvhBuilder portals{boxes, gpu.hierarchy.firstPortalNode};
    portals.writeTo(gpu.hierarchy.nodes);
    const auto childOf = [](uvec2 words) {
        constexpr float kEndless = 1e15f;
        return BvhChild{vec3{words.x == kNoFacet ? kEndless : -kEndless}, words.x, vec3{kEndless}, words.y};
    };
    const BvhNode root{{childOf(gpu.hierarchy.surfaces), childOf(portals.top)}};
    gpu.hierarchy.nodes.write(&root, sizeof root);
}

}  // namespace

void bindForRays(const GeneratorInput& input, GpuLevel& level, const gl::Program& program) {
    if (GpuHierarchy& hierarchy = level.hierarchy; !hierarchy.isCurrent) {
        if (hierarchy.nodes.id() == 0 || hierarchy.fittings != input.level.fittings) addSurfaces(input.level, level);
        addPortalsAndRoot(input.level, input.settings.visAreas, level);
        hierarchy.isCurrent = true;
    }
    level.layout.bind(level.hierarchy.shadows);  // no ray reads the cells' words
    level.hierarchy.nodes.bindStorage(kBvhSlot);
    level.facets.facets.bindStorage(kFacetSlot);
    level.facets.colors.bindStorage(kFacetColorSlot);
    level.facets.cuts.bindStorage(kCutSlot);
    program.set("visAreas", input.settings.visAreas);
}

}  // namespace lt
