// Which air is a site's, and which sites are its neighbours, where cells stop at walls. Both GLSL and C++; the includer
// has lsao/lsao.glsl.

/// `place` counts through the 3 x 3 x 3 cells round the site, x first.
uint partOfNeighbour(CellSite site, int place) LSAO_CONST {
    return site.neighbours[place / 9] >> uint(3 * (place % 9)) & 7u;
}

ivec3 cellOfSite(CellSite site) LSAO_CONST {
    return ivec3(floor(lsaoGridPosition(lsaoGrids[site.grid], site.centre) + 0.5f));
}

/// kLsaoNoCell if there is none, or a wall lies between. `cell` is the site's own.
uint neighbourOf(CellSite site, ivec3 cell, int place) LSAO_CONST {
    ivec3 offset = ivec3(place % 3, place / 3 % 3, place / 9) - 1;
    return lsaoFindCell(lsaoGrids[site.grid].bricks, cell + offset, partOfNeighbour(site, place)).x;
}

/// Whether a point reads this part of its cell. It is `offset` cells from the centre, along the grid's axes.
bool isOwnPart(CellSite site, vec3 offset) LSAO_CONST {
    if (site.isSplit == 0u) return true;
    ivec3 corner = ivec3(offset.x < 0.0f ? 1 : 0, offset.y < 0.0f ? 1 : 0, offset.z < 0.0f ? 1 : 0);
    uint parts = lsaoPartsAt(lsaoGrids[site.grid].bricks, cellOfSite(site) - corner, offset + vec3(corner));
    return (parts >> uint(3 * (corner.x + 2 * corner.y + 4 * corner.z)) & 7u) == partOfNeighbour(site, 13);
}
