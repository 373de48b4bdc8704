// Gives all the words at the start of a buffer one value.
#include "base/gl/threads.glsl"
#include "bake/gpu/slots.glsl"

layout(std430, binding = kOutputSlot) writeonly buffer Words { uvec4 fours[]; };

uniform uint fourCount;
uniform uint word;

void main() {
    if (threadIndex() < fourCount) fours[threadIndex()] = uvec4(word);
}
