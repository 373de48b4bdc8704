// Where a run that bakes door terms keeps them. Both GLSL and C++; the includer has lsao/lsao.glsl.
//
// Such a run has a *term cell* for each term of each cell, and treats those as any other run treats cells. A set of
// doors is a mask of 64 bits, in which doors that are far apart may share a bit.

/// A cell's terms follow each other, those with the most doors first.
struct TermCell {
    uvec2 doors;
    uint first;  ///< its cell's terms
    uint end;
};

#ifndef __cplusplus
layout(std430, binding = kTermStartSlot) readonly buffer TermStarts { uint termStarts[]; };
layout(std430, binding = kTermCellSlot) readonly buffer TermCells { TermCell termCells[]; };
#endif

/// The term from `first` to before `end` that takes light which has passed the doors: that of just those doors, or
/// else of as many of them as any has. It is kLsaoNoCell if each needs some other door.
uint termFor(uint first, uint end, uvec2 doors) LSAO_CONST {
    for (uint term = first; term < end; ++term)
        if ((termCells[term].doors & ~doors) == uvec2(0u)) return term;
    return kLsaoNoCell;
}

/// The cell's term that has the same doors as another cell's `term`, or kLsaoNoCell.
uint sameTerm(uint cell, uint term) LSAO_CONST {
    uint found = termFor(termStarts[cell], termStarts[cell + 1u], termCells[term].doors);
    return found != kLsaoNoCell && termCells[found].doors == termCells[term].doors ? found : kLsaoNoCell;
}
