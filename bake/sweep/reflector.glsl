// A surface has a light for each door term, which its node cannot hold. So for terms, shade.comp notes where those are.

struct Reflector {
    uint cell;    // that it reads, or kLsaoNoCell
    uint normal;  // along that cell's axes
    uint albedo;  // as a colour
    uint door;    // the code of a doorway's door, if the cell is beyond it
};

/// A mask of at most one door, in one word.
uint doorCodeOf(uvec2 mask) {
    return uint(mask.y != 0u ? 33 + findLSB(mask.y) : 1 + findLSB(mask.x));
}

uvec2 maskOfDoorCode(uint code) {
    return code == 0u ? uvec2(0u) : code <= 32u ? uvec2(1u << (code - 1u), 0u) : uvec2(0u, 1u << (code - 33u));
}
