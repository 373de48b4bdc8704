// The sums of the lamps' direct light on the surfaces. They are whole numbers, so the threads' order never matters.

/// For each face and channel of a cell: in 64 bits, what its surfaces reflect, over the brightest lamp's colour.
layout(std430, binding = kActualSlot) buffer Actual { uint actualSums[]; };
/// In 32 bits, what they would reflect of a light of 1, over the area of a cell's face.
layout(std430, binding = kUnitSlot) buffer Unit { uint unitSums[]; };

uniform float brightest;

const float kWordSteps = 4294967296.0;
const float kUnitSteps = 2097152.0;
