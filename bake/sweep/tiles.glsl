// What the kernels that write lists share.
#include "base/gl/threads.glsl"
#include "base/random.glsl"
#include "bake/gpu/facets.glsl"
#include "bake/sweep/lists.glsl"

layout(std430, binding = kTileSlot) readonly buffer Tiles { ListTile tiles[]; };
layout(std430, binding = kNodeSlot) buffer ListNodes { ListNode nodes[]; };

/// The steps of depth by which an entry moves, so that coplanar faces have one order whatever the list's. Solids
/// shrink along the line: from inside a wall that stands on a slab, the wall's own back comes first. Other faces move
/// half as far towards their fronts: two of them back to back become a thin solid. What a pane reflects moves half as
/// far again, to lie before its own filter, and behind any wall that is cut out of the same surface.
float tieBias(ListTile tile, uint kind, vec3 normal, bool facesBack) {
    float along = abs(dot(normalize(tile.toDepth.xyz), normal));
    float steps = tile.tieBreak * length(tile.toDepth.xyz) / max(along, 0.02);
    return steps * (facesBack ? 1.0 : -1.0) * (kind == kSolid ? 2.0 : kind >= kReflectingFace ? -0.5 : kind >= kPane ? 0.0 : -1.0);
}
