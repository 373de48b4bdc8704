// The includer has CellSite.

/// Whether a sample's air is its cell's area's. The first thing on each side of it, a surface or a portal's face, votes
/// for an area. If only one is for the cell's, the cell's own map of that area decides. If neither is, as on a line from
/// window to window, the map is trusted only far from any border. `offset` is in cells, along the grid's axes.
bool isOwnArea(CellSite site, vec3 offset, uint areaAhead, uint areaBehind) {
    int votes = int(areaAhead == site.area) + int(areaBehind == site.area);
    if (votes == 2) return true;
    ivec3 third = clamp(ivec3(floor(offset * 3.0 + 1.5)), 0, 2);
    bool trustsMap = votes == 1 || (site.ownAir & kOneArea) != 0u;
    return trustsMap && (site.ownAir >> (third.x + 3 * third.y + 9 * third.z) & 1u) != 0u;
}
